"""Running a job in this process, and what becomes of one whose process died."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from annotator.jobs.models import HEARTBEAT_CUTOFF, HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT, Job, Stopped
from annotator.outages import DISK_FULL, NO_DATABASE, describe, outage
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Project

logger = logging.getLogger(__name__)
# Does a job and returns its result, or raises ValidationError with the reason. It may be run more
# than once.
Work = Callable[[Job], dict[str, Any]]
MAX_CRASHES = 3
MAX_MESSAGE_LENGTH = 1000
KILLED = "Its process was killed, perhaps for want of memory."


def claim(job: Job) -> bool:
    """False if someone else has the job, or the project is running another of its kind."""
    queued = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
    try:
        with transaction.atomic():
            claimed = queued.update(state=Job.State.RUNNING, attempt=job.attempt + 1, beat_at=Now())
    except IntegrityError:
        return False
    job.refresh_from_db()
    return bool(claimed)


def run(job: Job, work: Work) -> None:
    """Do a claimed job and record how it ended."""
    outcome: dict[str, Any]
    try:
        with _heartbeat(job):
            outcome = {"state": Job.State.DONE, "result": work(job), "message": ""}
    except Stopped:
        return
    except (ValidationError, Conflict) as error:
        outcome = {"state": Job.State.FAILED, "message": in_words(error)}
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        if outage(error) == NO_DATABASE:
            retry_during_outage(lambda: recover(job.this_run(), "The database stopped answering."))
            return
        outcome = {"state": Job.State.FAILED, "message": _failure_message(error)}
    retry_during_outage(lambda: job.this_run().update(beat_at=Now(), **outcome))


def _failure_message(error: Exception) -> str:
    if outage(error) == DISK_FULL:
        return f"{DISK_FULL} Make room, and try again."
    # A database's own message may quote a whole row, and a post in it is not masked.
    if isinstance(error, Error):
        return describe(error)
    return f"{type(error).__name__}: {error}"[:MAX_MESSAGE_LENGTH]


def retry_during_outage(write: Callable[[], object]) -> None:
    """Wait for a database that is restarting, but only until the job would count as dead anyway."""
    deadline = time.monotonic() + HEARTBEAT_TIMEOUT.total_seconds()
    while True:
        try:
            write()
            return
        except Error as error:
            if not outage(error) or time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(1)


def run_now(kind: str, work: Work, project: Project, args: dict[str, Any] | None = None) -> dict[str, Any]:
    """For commands: do a job here, with progress on standard error, and return its result."""
    job = Job.objects.create(project=project, kind=kind, args=args or {})
    try:
        while not claim(job) and job.state == Job.State.QUEUED:
            print(f"Waiting for the project's running {kind} job.", file=sys.stderr)
            time.sleep(HEARTBEAT_INTERVAL.total_seconds())
            recover_timed_out()
        run(job, work)
    except KeyboardInterrupt:
        Job.objects.filter(pk=job.pk).update(state=Job.State.CANCELLED, message="Interrupted.")
        raise
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise ValidationError(job.message)
    return dict(job.result or {})


def recover(dead: QuerySet[Job], why: str = KILLED) -> None:
    """Queue again the jobs whose process died, but not for ever: the job itself may be what kills it."""
    may_retry = dead.exclude(queue="").filter(crashes__lt=MAX_CRASHES - 1)
    may_retry.update(state=Job.State.QUEUED, crashes=F("crashes") + 1)
    # `dead` selects running jobs, so it no longer holds those that were just queued.
    dead.update(state=Job.State.FAILED, message=why)


def recover_timed_out() -> None:
    timed_out = Job.objects.filter(state=Job.State.RUNNING, beat_at__lt=HEARTBEAT_CUTOFF)
    if timed_out.exists():
        recover(timed_out)


@contextlib.contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Show from another thread that the job is alive. A command's job also prints its progress."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_INTERVAL.total_seconds()):
            if not job.queue:
                percent = f"{job.done / job.total:.0%}" if job.total else ""
                print(job.message or job.kind, percent, file=sys.stderr)
            try:
                job.this_run().update(beat_at=Now())
            except Error:
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
