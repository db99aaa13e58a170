"""Starting and closing a pilot round."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.jobs.queueing import start
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Role
from annotator.reports.forms import PilotForm
from annotator.workflow.pilots import close_round, start_round


@require_POST
@project_page(Role.ADMIN)
def start_pilot(request: HttpRequest, member: Member) -> HttpResponse:
    form = PilotForm(request.POST)
    try:
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        pilot = start_round(member.project, form.cleaned_data["posts"])
        log(member, f"Started a pilot round of {pilot.tasks.count()} posts")
    except ValidationError as error:
        messages.error(request, in_words(error))
    return redirect("pilot", member.project.slug)


@require_POST
@project_page(Role.ADMIN)
def close_pilot(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    pilot = get_object_or_404(member.project.pilot_rounds, pk=pk)
    if pilot.running:
        close_round(pilot)
        log(member, "Closed the pilot round")
        start("suggest", member.project)
    return redirect("pilot", member.project.slug)
