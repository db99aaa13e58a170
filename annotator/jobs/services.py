"""Starting jobs. An app declares its kinds of job in its `tasks.py`, with `@handler`."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.module_loading import autodiscover_modules

from annotator.jobs.models import Job, Worker
from annotator.projects.models import Member, Project

logger = logging.getLogger(__name__)

# A worker runs one job of each queue at a time, so that hours of training hold up no import or prediction.
QUEUES = ("default", "predict", "train", "experiment", "figures")
Work = Callable[[Job], dict[str, Any]]


class Handler(NamedTuple):
    work: Work
    queue: str


_handlers: dict[str, Handler] = {}


def handler(kind: str, queue: str = "default") -> Callable[[Work], Work]:
    """The work returns the job's result, or raises ValidationError with the reason. It may be run more than once."""

    def register(work: Work) -> Work:
        _handlers[kind] = Handler(work, queue)
        return work

    return register


def handler_for(kind: str) -> Handler:
    if kind not in _handlers:
        autodiscover_modules("tasks")
    return _handlers[kind]


def start(kind: str, project: Project, args: dict[str, Any] | None = None, by: Member | None = None) -> Job:
    """Queue a job for a worker, unless the very same one is waiting already."""
    fields = {"project": project, "kind": kind, "args": args or {}, "queue": handler_for(kind).queue}
    job = Job.objects.filter(state=Job.State.QUEUED, **fields).first()
    if job is None:
        job = Job.objects.create(started_by=by, **fields)
        _wake_on_commit(job.queue)
    return job


def cancel(job: Job) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    active.update(state=Job.State.CANCELLED, message="Cancelled.")


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED]).exclude(queue="")
    if ended.update(state=Job.State.QUEUED, crashes=0, message=""):
        _wake_on_commit(job.queue)


def _wake_on_commit(queue: str) -> None:
    if Worker.listening(queue):  # One that starts later finds the job by itself.
        transaction.on_commit(lambda: wake(queue))


def wake(queue: str) -> bool:
    # Celery takes a fifth of a second to import, which most commands can do without.
    from annotator.jobs.celery import drain

    try:
        drain.apply_async([queue], queue=queue, retry=False)
    except Exception as error:  # The job is in our table, and a worker's watch sends it again.
        logger.warning("The broker took no message: %s", error)
        return False
    return True
