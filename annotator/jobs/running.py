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

from annotator.jobs.models import BEAT, LONG_AGO, SILENCE, Job, Stopped
from annotator.outages import DISK_FULL, NO_DATABASE, describe, outage
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Project

logger = logging.getLogger(__name__)
# Does a job and returns its result, or raises ValidationError with the reason. It may be run more than once.
Work = Callable[[Job], dict[str, Any]]
MAX_CRASHES = 3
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
        with _beating(job):
            outcome = {"state": Job.State.DONE, "result": work(job), "message": ""}
    except Stopped:
        return
    except (ValidationError, Conflict) as error:
        outcome = {"state": Job.State.FAILED, "message": in_words(error)}
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        if outage(error) == NO_DATABASE:
            patiently(lambda: recover(job.this_run(), "The database stopped answering."))
            return
        outcome = {"state": Job.State.FAILED, "message": _reason(error)}
    patiently(lambda: job.this_run().update(beat_at=Now(), **outcome))


def _reason(error: Exception) -> str:
    if outage(error) == DISK_FULL:
        return f"{DISK_FULL} Make room, and try again."
    # A database's own message may quote a whole row, and a post in it is not masked.
    return describe(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"[:1000]


def patiently(write: Callable[[], object]) -> None:
    """Outlast a restart of the database. Past SILENCE there is no point: the job has been given up for dead."""
    deadline = time.monotonic() + SILENCE.total_seconds()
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
            time.sleep(BEAT.total_seconds())
            recover_silent()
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
    dead.exclude(queue="").filter(crashes__lt=MAX_CRASHES - 1).update(state=Job.State.QUEUED, crashes=F("crashes") + 1)
    dead.update(state=Job.State.FAILED, message=why)


def recover_silent() -> None:
    silent = Job.objects.filter(state=Job.State.RUNNING, beat_at__lt=LONG_AGO)
    if silent.exists():
        recover(silent)


@contextlib.contextmanager
def _beating(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(BEAT.total_seconds()):
            if not job.queue:
                print(job.message or job.kind, f"{job.done / job.total:.0%}" if job.total else "", file=sys.stderr)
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
