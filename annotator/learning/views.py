from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.learning import registry, reports, training
from annotator.learning.models import ModelKind, Version
from annotator.learning.status import status_of
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Project, Role

# Quick learners are many, so they and the other versions each get this many rows.
LISTED_VERSIONS = 12
MAX_VERSIONS = 2000
RECENT_JOBS = 5


@project_page(Role.META, Role.ADMIN)
def models(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    status = status_of(project)
    jobs = list(project.jobs.filter(kind__in=["train", "weights", "start_from"]).order_by("-pk")[:RECENT_JOBS])
    context = {
        "status": status,
        "taggers": reports.taggers_in_use(project, status.sources),
        "ranker": registry.current(project, ModelKind.RANKER),
        "curves": reports.learning_curves(project),
        "acceptance": reports.acceptance(member),
        "agreement": reports.agreement(member),
        "versions": _listed_versions(project, everything="all" in request.GET),
        "version_count": project.versions.count(),
        "jobs": [job for job in jobs if job.active or (job is jobs[0] and _ended_badly(job))],
        "notes": jobs[0].result.get("notes") if jobs and jobs[0].result else None,
        "starting_points": _starting_points(member),
    }
    return render(request, "learning/models.html", context)


def _listed_versions(project: Project, everything: bool) -> list[Version]:
    versions = project.versions.order_by("-number")
    listed = set(versions.filter(state=Version.State.CURRENT))
    if everything:
        listed.update(versions[:MAX_VERSIONS])
    else:
        listed.update(versions.filter(kind=ModelKind.QUICK)[:LISTED_VERSIONS])
        listed.update(versions.exclude(kind=ModelKind.QUICK)[:LISTED_VERSIONS])
    return sorted(listed, key=lambda version: -version.number)


def _ended_badly(job: Job) -> bool:
    """A failed download is left out, as the status tells of it."""
    return job.kind != "weights" and job.state != Job.State.DONE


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
    sources = {project.slug: project for project in _starting_points(member)}
    source = sources.get(request.POST.get("source", ""))
    if source:
        start("start_from", member.project, {"source": source.pk}, by=member)
        log(member, f"Started from the models of {source.slug}")
    else:
        messages.error(request, "Choose another project of yours that has trained models.")
    return redirect("models", member.project.slug)


@project_page(Role.ADMIN)
def download(request: HttpRequest, member: Member, number: int) -> FileResponse:
    version = get_object_or_404(member.project.versions.exclude(file=""), number=number)
    log(member, f"Downloaded model {version}")
    filename = f"{member.project.slug}-{version}.zip"
    return FileResponse(default_storage.open(version.file), as_attachment=True, filename=filename)


def _starting_points(member: Member) -> list[Project]:
    """A model holds names from its project's posts, so only that project's admin may take it elsewhere."""
    others = Member.objects.filter(user=member.user, removed=False, project__versions__state=Version.State.CURRENT)
    others = others.exclude(project=member.project).select_related("project").distinct()
    return [other.project for other in others if other.has_role(Role.ADMIN)]
