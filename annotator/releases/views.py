from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from annotator.jobs.models import Job
from annotator.projects.access import log, project_page
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project, Role
from annotator.releases import files, summaries
from annotator.releases.forms import ReleaseForm
from annotator.releases.models import EDITIONS, FULL, Release
from annotator.releases.services import request_release

MAX_JOBS_SHOWN = 10


@project_page(Role.ADMIN)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    newest_first = list(project.releases.all())
    latest = newest_first[0] if newest_first else None
    form = ReleaseForm(project, request.POST if request.method == "POST" else None, latest)
    if form.is_valid():
        try:
            outcome = request_release(member, form.cleaned_data["version"], form.options())
        except ValidationError as error:
            form.add_error(None, error)
        except Conflict as error:
            form.add_error("version", str(error))
        else:
            if isinstance(outcome, Job):
                return redirect("releases", project.slug)
            messages.info(request, f"{outcome} was already released, and is unchanged. Later work needs a new version.")
            return redirect("release", project.slug, outcome.version)
    context = {
        "releases": newest_first,
        "form": form,
        "jobs": _jobs_to_show(project),
        "decided": project.posts.filter(decided_at__isnull=False).count(),
    }
    return render(request, "releases/releases.html", context)


def _jobs_to_show(project: Project) -> list[Job]:
    """The active ones, and the latest one if it failed."""
    jobs = list(project.jobs.filter(kind="release").order_by("-id")[:MAX_JOBS_SHOWN])
    return [job for job in jobs if job.active or (job == jobs[0] and job.state == Job.State.FAILED)]


@project_page(Role.ADMIN)
def release(request: HttpRequest, member: Member, version: str) -> HttpResponse:
    release = get_object_or_404(member.project.releases, version=version)
    context = {
        "release": release,
        "changes": release.changes and summaries.changes(release.changes),
        "files": sorted(release.files[FULL].items()),
        **summaries.sections(release.about),
    }
    return render(request, "releases/release.html", context)


@project_page(Role.ADMIN)
def download(
    request: HttpRequest, member: Member, version: str, edition: str, name: str | None = None
) -> HttpResponseBase:
    return send(member, get_object_or_404(member.project.releases, version=version), edition, name)


def send(member: Member, release: Release, edition: str, name: str | None = None) -> StreamingHttpResponse:
    """One of an edition's files, or all of them as a zip."""
    if edition not in EDITIONS or (name and name not in release.files[edition]):
        raise Http404
    if name:
        response = StreamingHttpResponse(files.read(release, edition, name), content_type="application/octet-stream")
    else:
        response = StreamingHttpResponse(files.zipped(release, edition), content_type="application/zip")
        suffix = "" if edition == FULL else f"-{edition}"
        name = f"{member.project.slug}-{release}{suffix}.zip"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    log(member, f"Downloaded {name} of release {release}")
    return response
