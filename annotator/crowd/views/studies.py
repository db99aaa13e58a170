"""An admin's page of crowd studies."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.crowd.forms import StudyForm
from annotator.crowd.models import Step, Study
from annotator.crowd.participants_csv import write_participants
from annotator.crowd.studies import PROLIFIC, save_study, warnings_about
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Project, Role

LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")


@project_page(Role.ADMIN)
def studies_page(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    project = member.project
    if pk:
        study = get_object_or_404(project.studies, pk=pk)
    else:
        study = Study(project=project, name=project.name)
    if pk and "paused" in request.POST:
        return _pause_or_open(request, member, study)

    form = StudyForm(request.POST or None, instance=study)
    form.fields["stage"].disabled = bool(pk)
    if form.is_valid():
        try:
            save_study(study)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            log(member, f"{'Changed' if pk else 'Created'} the study {study}")
            return redirect("studies", project.slug)
    context = {
        "form": form,
        "studies": [] if pk else _listed(request, project),
        "local": request.get_host().rsplit(":", 1)[0] in LOCAL_HOSTS,
        "prolific": PROLIFIC,
    }
    return render(request, "crowd/studies.html", context)


@project_page(Role.ADMIN)
def participants_csv(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    study = get_object_or_404(member.project.studies, pk=pk)
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{member.project.slug}-study-{pk}.csv"'
    write_participants(study, member, response)
    log(member, f"Downloaded the participants of the study {study}")
    return response


def _pause_or_open(request: HttpRequest, member: Member, study: Study) -> HttpResponse:
    study.paused = request.POST["paused"] == "1"
    try:
        save_study(study)
    except ValidationError as error:
        messages.error(request, in_words(error))
    else:
        log(member, f"{'Paused' if study.paused else 'Opened'} the study {study}")
    return redirect("studies", member.project.slug)


def _listed(request: HttpRequest, project: Project) -> list[tuple[Study, str, list[str]]]:
    """Each study with its link and its warnings, the newest first."""
    studies = project.studies.order_by("-pk").annotate(
        joined=Count("participants"),
        working=Count("participants", filter=Q(participants__ended_at=None)),
        completed=Count("participants", filter=Q(participants__step__in=[Step.COMPLETED, Step.RAN_OUT])),
    )
    return [(study, request.build_absolute_uri(study.get_absolute_url()), warnings_about(study)) for study in studies]
