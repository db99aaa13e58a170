"""Asking a worker to do a job, and cancelling or retrying one."""

import logging
from typing import Any

from django.db import transaction

from annotator.jobs.models import Job, Worker
from annotator.projects.models import Member, Project

logger = logging.getLogger(__name__)

# A worker runs one job of each queue at a time, so that hours of training hold up no import or
# prediction.
QUEUES = ("default", "predict", "train", "experiment", "figures")
# Any other kind of job goes to "default". A slow download of weights would hold up "predict".
QUEUE_FOR_KIND = {
    "suggest": "predict",
    "train": "train",
    "weights": "train",
    "experiment": "experiment",
    "figures": "figures",
}


def start(kind: str, project: Project, args: dict[str, Any] | None = None, by: Member | None = None) -> Job:
    """Queue a job for a worker, unless the very same one is waiting already. site/job_kinds.py lists the kinds."""
    queue = QUEUE_FOR_KIND.get(kind, "default")
    fields = {"project": project, "kind": kind, "args": args or {}, "queue": queue}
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
    requeued = ended.update(state=Job.State.QUEUED, crashes=0, message="")
    if requeued:
        _wake_on_commit(job.queue)


def wake(queue: str) -> bool:
    """Tell a worker to look at the queue. False if the broker is down."""
    # Celery takes a fifth of a second to import, which most commands can do without.
    from annotator.jobs.celery import RUN_QUEUED_TASK, app

    try:
        app.send_task(RUN_QUEUED_TASK, [queue], queue=queue, retry=False)
    except Exception as error:
        # The job is in our table, and a worker will find it there.
        logger.warning("The broker took no message: %s", error)
        return False
    return True


def _wake_on_commit(queue: str) -> None:
    # A worker that starts later finds the job by itself.
    if Worker.listening(queue):
        transaction.on_commit(lambda: wake(queue))
