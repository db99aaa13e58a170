from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from annotator.projects.models import Member, Project

HEARTBEAT_INTERVAL = timedelta(seconds=3)
# This is many intervals, as a busy database can keep a heartbeat waiting.
HEARTBEAT_TIMEOUT = timedelta(seconds=30)
# A job or worker whose last heartbeat is older than this counts as dead. The database's clock is
# used, as the clocks of two machines may differ by more than the timeout.
HEARTBEAT_CUTOFF = Now() - HEARTBEAT_TIMEOUT


class Stopped(Exception):
    """The job was cancelled, or given to another worker."""


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    # Empty for a job that a command runs in its own process: no worker takes it.
    queue = models.CharField(max_length=20, blank=True)
    args = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(null=True)
    started_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    beat_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"], condition=models.Q(state="running"), name="one_running_job_a_kind"
            )
        ]

    @property
    def active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    def this_run(self) -> models.QuerySet["Job"]:
        """The job's row, as long as this attempt is the one that is running.

        Write through this, so that an attempt that was given up for dead changes nothing.
        """
        return Job.objects.filter(pk=self.pk, attempt=self.attempt, state=self.State.RUNNING)

    def report(self, done: int, total: int, message: str = "") -> None:
        """Record progress.

        Raises Stopped if the job should not go on, which rolls back an open transaction.
        """
        self.done = done
        self.total = total
        self.message = message
        updated = self.this_run().update(done=done, total=total, message=message, beat_at=Now())
        if not updated:
            raise Stopped


class Worker(models.Model):
    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=20)
    beat_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_beat_a_worker")]

    @classmethod
    def listening(cls, queue: str) -> bool:
        return cls.objects.filter(queue=queue, beat_at__gt=HEARTBEAT_CUTOFF).exists()
