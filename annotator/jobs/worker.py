"""A worker gives each job a process of its own.

That way CUDA starts clean, torch's memory goes back when the job ends, and running out of it kills only the job.
"""

import logging
import os
import socket
import subprocess
import sys
import threading

from django.db import DatabaseError, connection
from django.utils import timezone

from annotator.jobs.models import BEAT, SILENCE, Job, Worker
from annotator.jobs.running import claim, recover, recover_silent
from annotator.jobs.services import QUEUES, wake

logger = logging.getLogger(__name__)
# -P keeps a folder called `annotator` in the working directory from being taken for ours.
TOPONYMIST = [sys.executable, "-P", "-m", "annotator"]
stopping = threading.Event()
_busy = {queue: threading.Lock() for queue in QUEUES}


def run_queued(queue: str) -> None:
    if not _busy[queue].acquire(blocking=False):
        return
    try:
        queued = Job.objects.filter(queue=queue, state=Job.State.QUEUED).order_by("id")
        while not stopping.is_set() and (job := next(filter(claim, queued.all()), None)):
            _supervise(job)
    finally:
        _busy[queue].release()
        connection.close()


def _supervise(job: Job) -> None:
    logger.info("Job %s (%s) of project %s started", job.pk, job.kind, job.project_id)
    with subprocess.Popen([*TOPONYMIST, "run_job", str(job.pk), str(job.attempt)]) as process:
        while process.poll() is None:
            if stopping.wait(0.2) or Job.objects.filter(pk=job.pk, state=Job.State.CANCELLED).exists():
                process.kill()
    if stopping.is_set():
        job.this_run().update(state=Job.State.QUEUED)
    else:
        recover(job.this_run())
    logger.info("Job %s (%s) ended with status %s", job.pk, job.kind, process.returncode)


def watch(queues: list[str]) -> None:
    """Until the worker stops: say that it is alive, and send again whatever the broker or a dead worker lost."""
    name = f"{socket.gethostname()}:{os.getpid()}"
    while True:
        try:
            beats = [Worker(name=name, queue=queue, beat_at=timezone.now()) for queue in queues]
            Worker.objects.bulk_create(
                beats, update_conflicts=True, unique_fields=["name", "queue"], update_fields=["beat_at"]
            )
            recover_silent()
            waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).values_list("queue", flat=True)
            for queue in set(waiting):
                if not _busy[queue].locked():
                    wake(queue)
        except DatabaseError as error:
            logger.warning("The database is not answering: %s", type(error).__name__)
            connection.close()
        if stopping.wait(BEAT.total_seconds()):
            break
    (Worker.objects.filter(name=name) | Worker.objects.filter(beat_at__lt=timezone.now() - SILENCE)).delete()
