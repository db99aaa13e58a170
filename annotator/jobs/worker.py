"""A worker gives each job a process of its own.

That way CUDA starts clean, torch's memory goes back when the job ends, and running out of it kills only the job.
"""

import contextlib
import logging
import os
import socket
import subprocess
import sys
import threading
import time

from django.db import Error, connection
from django.db.models import Q
from django.db.models.functions import Now

from annotator.jobs.celery import DRAIN, app
from annotator.jobs.models import BEAT, LONG_AGO, Job, Worker
from annotator.jobs.queueing import QUEUES, wake
from annotator.jobs.running import claim, patiently, recover, recover_silent

logger = logging.getLogger(__name__)
# -P keeps a folder called `annotator` in the working directory from being taken for ours.
TOPONYMIST = [sys.executable, "-P", "-m", "annotator"]
stopping = threading.Event()
_busy = {queue: threading.Lock() for queue in QUEUES}


@app.task(name=DRAIN)
def run_queued(queue: str) -> None:
    if not _busy[queue].acquire(blocking=False):
        return
    try:
        queued = Job.objects.filter(queue=queue, state=Job.State.QUEUED).order_by("id")
        while not stopping.is_set() and (job := next(filter(claim, queued.all()), None)):
            _supervise(job)
    except Exception:  # Celery would log the error's own message.
        logger.exception("The %s queue is held up", queue)
    finally:
        _busy[queue].release()
        connection.close()


def _supervise(job: Job) -> None:
    logger.info("Job %s (%s) of project %s started, attempt %s", job.pk, job.kind, job.project_id, job.attempt)
    with subprocess.Popen([*TOPONYMIST, "run_job", str(job.pk), str(job.attempt)]) as process:
        while process.poll() is None:
            if stopping.wait(0.2) or _taken_away(job):
                process.kill()
    if stopping.is_set():
        job.this_run().update(state=Job.State.QUEUED)
    else:
        patiently(lambda: recover(job.this_run()))
    state = Job.objects.filter(pk=job.pk).values_list("state", flat=True).first() or "deleted"
    logger.info("Job %s (%s) is %s; its process ended with status %s", job.pk, job.kind, state, process.returncode)


def _taken_away(job: Job) -> bool:
    """Cancelled, deleted with its project, or given up for dead."""
    ours = Job.objects.filter(~Q(state__in=[Job.State.CANCELLED, Job.State.QUEUED]), pk=job.pk, attempt=job.attempt)
    try:
        return not ours.exists()
    except Error:  # Hours of training need not end because the database restarts.
        connection.close()
        return False


def watch(queues: list[str]) -> None:
    """Until the worker stops: say that it is alive, and send again whatever the broker or a dead worker lost."""
    name, trusted_from = f"{socket.gethostname()}:{os.getpid()}", 0.0
    while True:
        try:
            beats = [Worker(name=name, queue=queue, beat_at=Now()) for queue in queues]
            Worker.objects.bulk_create(
                beats, update_conflicts=True, unique_fields=["name", "queue"], update_fields=["beat_at"]
            )
            # No job could beat while the database was away, so give those that live time to be heard.
            if time.monotonic() > trusted_from:
                recover_silent()
            _send_again(queues)
        except Error as error:
            logger.warning("The worker cannot use the database: %s", error)
            trusted_from = time.monotonic() + 3 * BEAT.total_seconds()
            connection.close()
        if stopping.wait(BEAT.total_seconds()):
            break
    with contextlib.suppress(Error):
        Worker.objects.filter(Q(name=name) | Q(beat_at__lt=LONG_AGO)).delete()


def _send_again(queues: list[str]) -> None:
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).values_list("queue", flat=True)
    for queue in set(waiting):
        if not _busy[queue].locked() and not wake(queue):
            threading.Thread(target=run_queued, args=[queue]).start()  # Work goes on while the broker is down.


def is_alive_here() -> bool:
    return Worker.objects.filter(name__startswith=f"{socket.gethostname()}:", beat_at__gt=LONG_AGO).exists()
