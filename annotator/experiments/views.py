from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from annotator.experiments import reports
from annotator.experiments.forms import ExperimentForm
from annotator.experiments.services import request_experiment
from annotator.jobs.models import Job
from annotator.projects.access import log, project_page
from annotator.projects.models import Member, Role
from annotator.releases.models import Release
from modelserver.experiments.systems import SYSTEMS

DOWNLOADS = {"md": (reports.as_markdown, "text/markdown"), "csv": (reports.as_csv, "text/csv")}


@project_page(Role.ADMIN)
def experiments(request: HttpRequest, member: Member, version: str) -> HttpResponse:
    release = get_object_or_404(member.project.releases, version=version)
    form = ExperimentForm(release, request.POST if request.method == "POST" else None)
    if form.is_valid():
        request_experiment(member, release, form.plan(), form.cleaned_data["source"])
        return redirect("experiments", member.project.slug, version)
    return render(request, "experiments/experiments.html", state_of(release) | {"release": release, "form": form})


@project_page(Role.ADMIN)
def download(request: HttpRequest, member: Member, version: str, ending: str) -> HttpResponse:
    release = get_object_or_404(member.project.releases, version=version)
    if ending not in DOWNLOADS:
        raise Http404
    write, content_type = DOWNLOADS[ending]
    name = f"{member.project.slug}-{release}-experiments.{ending}"
    log(member, f"Downloaded {name}")
    return HttpResponse(
        write(release.experiments.values_list("result", flat=True)),
        content_type=f"{content_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )


def state_of(release: Release) -> dict[str, Any]:
    """Its results, the jobs that are under way, and each system's last job if that failed."""
    jobs = list(release.project.jobs.filter(kind="experiment", args__release=release.pk).order_by("id"))
    last_of_each_system = {job.args["plan"]["model"]: job for job in jobs}.values()
    shown = [job for job in jobs if job.active or (job.state == Job.State.FAILED and job in last_of_each_system)]
    return {
        "sections": reports.sections(release.experiments.values_list("result", flat=True)),
        "runs": [(SYSTEMS[job.args["plan"]["model"]].title, job) for job in shown],
    }
