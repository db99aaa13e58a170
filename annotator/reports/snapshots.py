"""What keeps every dashboard quick at any size.

A report that has few rows to read is worked out on request. Otherwise the page gets the figures that a job last worked
out, and asks for newer ones if those are old.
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

KIND = "figures"
Figures = dict[str, Any]
# Figures stay fresh this long, and three times as long as they took, so that an open page cannot keep a worker busy.
FRESH = timedelta(seconds=20)
KEPT = timedelta(days=30)


class Report(NamedTuple):
    name: str
    work: Callable[..., Figures]  # takes the project and the options, and gives what JSON can hold
    reads: Callable[[Project], QuerySet[Any]]
    on_request_up_to: int  # rows of `reads`


class Shown(NamedTuple):
    figures: Figures | None  # none until the first job has ended
    as_of: datetime | None = None  # none when they are of this moment
    refreshing: bool = False
    no_worker: bool = False
    failure: str = ""


def current(report: Report, project: Project, **options: Any) -> Shown:
    if not has_more_than(report.reads(project), report.on_request_up_to):
        return Shown(report.work(project, **options))
    key, now = json.dumps([report.name, options], sort_keys=True), timezone.now()
    snapshot = project.snapshots.filter(key=key).first()
    shown = Shown(snapshot.figures, snapshot.started_at) if snapshot else Shown(None)
    if snapshot and now < snapshot.fresh_until:
        return shown
    job = project.jobs.filter(kind=KIND, args={"key": key}).order_by("id").last()
    if job and job.state == Job.State.FAILED and now < job.beat_at + FRESH:
        return shown._replace(failure=job.message)
    if not job or not job.active:
        job = start(KIND, project, {"key": key})
    return shown._replace(refreshing=True, no_worker=not Worker.listening(job.queue))


def refresh(job: Job, reports: list[Report]) -> None:
    project, started = job.project, timezone.now()
    name, options = json.loads(job.args["key"])
    job.report(0, 0, f"Working out the {name} figures")
    figures = next(report for report in reports if report.name == name).work(project, **options)
    now = timezone.now()
    fields = {"figures": figures, "started_at": started, "fresh_until": now + FRESH + 3 * (now - started)}
    Snapshot.objects.update_or_create(fields, project=project, key=job.args["key"])
    project.snapshots.filter(fresh_until__lt=now - KEPT).delete()
    # Or these jobs would push all others off the activity page.
    project.jobs.filter(kind=KIND, state=Job.State.DONE).delete()


def outdate(project: Project) -> None:
    """After a change that someone will look for at once."""
    project.snapshots.update(fresh_until=timezone.now())
