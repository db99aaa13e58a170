"""Stored figures, which keep every dashboard quick at any size.

A report that has few rows to read is computed on request. Otherwise the page gets the figures
that a job last computed, and asks for newer ones if those are old.
"""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.database import has_more_than
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import start
from annotator.projects.models import Project
from annotator.reports.models import Snapshot

JOB_KIND = "figures"
Figures = dict[str, Any]
# Figures stay fresh for FRESH plus a multiple of the time that they took, so that an open page
# cannot keep a worker busy.
FRESH = timedelta(seconds=20)
FRESH_MULTIPLE = 3
DELETE_AFTER = timedelta(days=30)


class Report(NamedTuple):
    name: str
    # Takes the project and the options, and gives what JSON can hold.
    compute: Callable[..., Figures]
    # The rows that it has to read. With more than `max_rows_on_request`, a job computes it.
    rows: Callable[[Project], QuerySet[Any]]
    max_rows_on_request: int


class ReportState(NamedTuple):
    figures: Figures | None  # None until the first job has ended
    as_of: datetime | None = None  # None if they were computed just now
    refreshing: bool = False
    no_worker: bool = False
    failure: str = ""


def current(report: Report, project: Project, **options: Any) -> ReportState:
    if not has_more_than(report.rows(project), report.max_rows_on_request):
        return ReportState(report.compute(project, **options))

    key = json.dumps([report.name, options], sort_keys=True)
    now = timezone.now()
    snapshot = project.snapshots.filter(key=key).first()
    state = ReportState(snapshot.figures, snapshot.started_at) if snapshot else ReportState(None)
    if snapshot and now < snapshot.fresh_until:
        return state

    job = project.jobs.filter(kind=JOB_KIND, args={"key": key}).order_by("id").last()
    if job and job.state == Job.State.FAILED and now < job.beat_at + FRESH:
        return state._replace(failure=job.message)
    if not job or not job.active:
        job = start(JOB_KIND, project, {"key": key})
    return state._replace(refreshing=True, no_worker=not Worker.listening(job.queue))


def refresh(job: Job, reports: list[Report]) -> None:
    project = job.project
    started = timezone.now()
    name, options = json.loads(job.args["key"])
    job.report(0, 0, f"Working out the {name} figures")
    report = next(report for report in reports if report.name == name)
    figures = report.compute(project, **options)

    now = timezone.now()
    fresh_until = now + FRESH + FRESH_MULTIPLE * (now - started)
    fields = {"figures": figures, "started_at": started, "fresh_until": fresh_until}
    Snapshot.objects.update_or_create(fields, project=project, key=job.args["key"])
    project.snapshots.filter(fresh_until__lt=now - DELETE_AFTER).delete()
    # These jobs are so many that they would push all others off the activity page.
    project.jobs.filter(kind=JOB_KIND, state=Job.State.DONE).delete()


def outdate(project: Project) -> None:
    """Have every report computed again, after a change that someone will look for at once."""
    project.snapshots.update(fresh_until=timezone.now())
