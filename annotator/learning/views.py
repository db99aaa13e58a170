from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.jobs.queueing import start
from annotator.learning import reports, training
from annotator.learning.models import ModelKind, Version
from annotator.learning.status import status_of
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Project, Role

LISTED = 12


@project_page(Role.META, Role.ADMIN)
def models(request: HttpRequest, member: Member) -> HttpResponse:
    project, status = member.project, status_of(member.project)
    versions = project.versions.order_by("-number")
    everything = "all" in request.GET
    listed = (
        versions if everything else [*versions.exclude(kind="quick")[:LISTED], *versions.filter(kind="quick")[:LISTED]]
    )
    runs = list(project.jobs.filter(kind__in=["train", "weights", "start_from"]).order_by("-pk")[:5])
    context = {
        "status": status,
        "taggers": reports.in_use(project, status.sources),
        "ranker": versions.filter(kind=ModelKind.RANKER, state=Version.State.CURRENT).first(),
        "curves": reports.curves(project),
        "acceptance": reports.acceptance(member),
        "agreement": reports.agreement(member),
        "versions": sorted({*listed[:2000], *versions.filter(state=Version.State.CURRENT)}, key=lambda it: -it.number),
        "version_count": versions.count(),
        "jobs": [
            job for job in runs if job.active or (job is runs[0] and job.kind != "weights" and job.state != "done")
        ],
        "notes": next((job.result.get("notes") for job in runs[:1] if job.result), None),
        "starting_points": _starting_points(member),
    }
    return render(request, "learning/models.html", context)


@project_page(Role.ADMIN)
@require_POST
def train(request: HttpRequest, member: Member) -> HttpResponse:
    start("train", member.project, by=member)
    log(member, "Asked for training")
    return redirect("models", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def roll_back(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    version = get_object_or_404(member.project.versions, number=number)
    try:
        training.roll_back(version, member)
    except ValidationError as error:
        messages.error(request, in_words(error))
    else:
        log(member, f"Rolled back to model {version}")
        messages.success(request, f"{version} is in use again, and stays so until you choose Train now.")
    return redirect("models", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def start_from(request: HttpRequest, member: Member) -> HttpResponse:
    if source := next((it for it in _starting_points(member) if it.slug == request.POST.get("source")), None):
        start("start_from", member.project, {"source": source.pk}, by=member)
        log(member, f"Started from the models of {source.slug}")
    else:
        messages.error(request, "Choose another project of yours that has trained models.")
    return redirect("models", member.project.slug)


@project_page(Role.ADMIN)
def download(request: HttpRequest, member: Member, number: int) -> FileResponse:
    version = get_object_or_404(member.project.versions.exclude(file=""), number=number)
    log(member, f"Downloaded model {version}")
    return FileResponse(
        default_storage.open(version.file), as_attachment=True, filename=f"{member.project.slug}-{version}.zip"
    )


def _starting_points(member: Member) -> list[Project]:
    """A model holds names from its project's posts, so only that project's admin may take it elsewhere."""
    others = Member.objects.filter(user=member.user, removed=False, project__versions__state=Version.State.CURRENT)
    others = others.exclude(project=member.project).select_related("project").distinct()
    return [other.project for other in others if other.has_role(Role.ADMIN)]
