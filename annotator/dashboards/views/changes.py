from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.dashboards import pilot
from annotator.dashboards.batches import now_or_later
from annotator.dashboards.comparison import comparison
from annotator.dashboards.forms import MergeForm, PilotForm
from annotator.jobs.models import Job
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Role


@project_page()
def pilot_page(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    rounds = member.project.pilot_rounds.all()
    shown = get_object_or_404(rounds, pk=pk) if pk is not None else rounds.last()
    context = {"rounds": rounds, "round": shown, "form": PilotForm(label_suffix="")}
    return render(request, "dashboards/pilot.html", context | (comparison(member, shown) if shown else {}))


@require_POST
@project_page(Role.ADMIN)
def start_pilot(request: HttpRequest, member: Member) -> HttpResponse:
    form = PilotForm(request.POST)
    try:
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        started = pilot.start_round(member.project, form.cleaned_data["posts"])
        log(member, f"Started a pilot round of {started.tasks.count()} posts")
    except ValidationError as error:
        messages.error(request, in_words(error))
    return redirect("pilot", member.project.slug)


@require_POST
@project_page(Role.ADMIN)
def close_pilot(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    running = get_object_or_404(member.project.pilot_rounds, pk=pk)
    if running.running:
        pilot.close_round(running)
        log(member, "Closed the pilot round")
    return redirect("pilot", member.project.slug)


@project_page(Role.ADMIN)
def merge_types(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    job = project.jobs.filter(kind="merge_types").order_by("id").last()
    form = MergeForm(project, request.POST or None)
    if form.is_valid() and not (job and job.active):
        source, target = (project.types_by_code[form.cleaned_data[name]] for name in ("source", "target"))
        log(member, f"Merged the type “{source}” ({source.code}) into “{target}” ({target.code})")
        try:
            now_or_later("merge_types", member, {"source": source.code, "target": target.code, "name": source.name})
        except ValidationError as error:
            messages.error(request, in_words(error))
        return redirect("merge_types", project.slug)
    context = {"form": form, "job": job, "merged": job and job.state == Job.State.DONE}
    return render(request, "dashboards/merge_types.html", context)
