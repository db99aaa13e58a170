from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.importing.uploads import after_cancel
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import log, member_of, project_page
from annotator.projects.models import Member, Role

JOBS_SHOWN = 30
LOG_ENTRIES_SHOWN = 200


def _admin_and_job(request: Request, slug: str, pk: int) -> tuple[Member, Job]:
    member = member_of(request, slug, Role.ADMIN)
    return member, get_object_or_404(member.project.jobs, pk=pk)


@extend_schema(summary="A job's progress and result", responses=JobSerializer, tags=["jobs"])
@api_view(["GET"])
def job_status(request: Request, slug: str, pk: int) -> Response:
    _member, job = _admin_and_job(request, slug, pk)
    return Response(JobSerializer(job).data)


@extend_schema(
    summary="Cancel a job, or retry one that ended badly", request=None, responses=JobSerializer, tags=["jobs"]
)
@api_view(["POST"])
def change_job(request: Request, slug: str, pk: int, action: str) -> Response:
    member, job = _admin_and_job(request, slug, pk)
    if action == "cancel":
        queueing.cancel(job)
        after_cancel(job)
    else:
        queueing.retry(job)
    log(member, f"Asked to {action} job {job.pk} ({job.kind})")
    job.refresh_from_db()
    return Response(JobSerializer(job).data)


@project_page(Role.ADMIN)
def activity(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context = {
        "jobs": project.jobs.defer("result").order_by("-id")[:JOBS_SHOWN],
        "entries": project.log.select_related("actor").order_by("-id")[:LOG_ENTRIES_SHOWN],
    }
    return render(request, "jobs/activity.html", context)
