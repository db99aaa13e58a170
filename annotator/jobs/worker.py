"""A worker gives each job a process of its own.

That way CUDA starts clean, torch's memory goes back when the job ends, and running out of it kills
only the job.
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

from annotator.jobs.celery import RUN_QUEUED_TASK, app
from annotator.jobs.models import HEARTBEAT_CUTOFF, HEARTBEAT_INTERVAL, Job, Worker
from annotator.jobs.queueing import QUEUES, wake
from annotator.jobs.running import claim, recover, recover_timed_out, retry_during_outage

logger = logging.getLogger(__name__)
# -P keeps a folder called `annotator` in the working directory from being taken for ours.
TOPONYMIST = [sys.executable, "-P", "-m", "annotator"]
POLL_SECONDS = 0.2
# After the database was away, jobs get this many intervals to show that they are still alive.
GRACE_INTERVALS = 3
stopping = threading.Event()
_queue_locks = {queue: threading.Lock() for queue in QUEUES}


@app.task(name=RUN_QUEUED_TASK)
def run_queued(queue: str) -> None:
    if not _queue_locks[queue].acquire(blocking=False):
        return
    try:
        while not stopping.is_set():
            job = _claim_next(queue)
            if not job:
                break
            _supervise(job)
    except Exception:
        # Left to Celery, the error would be logged with its message, which may quote a post.
        logger.exception("The %s queue is held up", queue)
    finally:
        _queue_locks[queue].release()
        connection.close()


def _claim_next(queue: str) -> Job | None:
    for job in Job.objects.filter(queue=queue, state=Job.State.QUEUED).order_by("id"):
        if claim(job):
            return job
    return None


def _supervise(job: Job) -> None:
    logger.info("Job %s (%s) of project %s started, attempt %s", job.pk, job.kind, job.project_id, job.attempt)
    with subprocess.Popen([*TOPONYMIST, "run_job", str(job.pk), str(job.attempt)]) as process:
        while process.poll() is None:
            if stopping.wait(POLL_SECONDS) or _taken_away(job):
                process.kill()
    if stopping.is_set():
        job.this_run().update(state=Job.State.QUEUED)
    else:
        retry_during_outage(lambda: recover(job.this_run()))
    state = Job.objects.filter(pk=job.pk).values_list("state", flat=True).first() or "deleted"
    logger.info("Job %s (%s) is %s; its process ended with status %s", job.pk, job.kind, state, process.returncode)


def _taken_away(job: Job) -> bool:
    """Cancelled, deleted with its project, or given up for dead."""
    this_attempt = Job.objects.filter(pk=job.pk, attempt=job.attempt)
    ours = this_attempt.exclude(state__in=[Job.State.CANCELLED, Job.State.QUEUED])
    try:
        return not ours.exists()
    except Error:  # Hours of training need not end because the database restarts.
        connection.close()
        return False


def watch(queues: list[str]) -> None:
    """Until the worker stops: say that it is alive, and send again whatever the broker or a dead worker lost."""
    name = f"{socket.gethostname()}:{os.getpid()}"
    grace_until = 0.0
    while True:
        try:
            heartbeats = [Worker(name=name, queue=queue, beat_at=Now()) for queue in queues]
            Worker.objects.bulk_create(
                heartbeats, update_conflicts=True, unique_fields=["name", "queue"], update_fields=["beat_at"]
            )
            if time.monotonic() > grace_until:
                recover_timed_out()
            _wake_waiting_queues(queues)
        except Error as error:
            logger.warning("The worker cannot use the database: %s", error)
            grace_until = time.monotonic() + GRACE_INTERVALS * HEARTBEAT_INTERVAL.total_seconds()
            connection.close()
        if stopping.wait(HEARTBEAT_INTERVAL.total_seconds()):
            break
    with contextlib.suppress(Error):
        Worker.objects.filter(Q(name=name) | Q(beat_at__lt=HEARTBEAT_CUTOFF)).delete()


def _wake_waiting_queues(queues: list[str]) -> None:
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues)
    for queue in set(waiting.values_list("queue", flat=True)):
        if _queue_locks[queue].locked():
            continue
        was_sent = wake(queue)
        if not was_sent:
            # Work goes on while the broker is down.
            threading.Thread(target=run_queued, args=[queue]).start()


def is_alive_here() -> bool:
    return Worker.objects.filter(name__startswith=f"{socket.gethostname()}:", beat_at__gt=HEARTBEAT_CUTOFF).exists()
