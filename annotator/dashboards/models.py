from django.db import models

from annotator.assignments.models import OPEN, Task
from annotator.posts.models import Mention
from annotator.projects.models import Project


class Snapshot(models.Model):
    """A report's figures, as a job last worked them out."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots", db_index=False)
    key = models.CharField(max_length=300)  # the report and its options
    figures = models.JSONField()
    started_at = models.DateTimeField()
    fresh_until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_snapshot_a_report")]


class PilotRound(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="pilot_rounds")
    tasks = models.ManyToManyField(Task, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)  # only where an admin ended it early

    class Meta:
        ordering = ["id"]

    @property
    def running(self) -> bool:
        return not self.closed_at and self.tasks.filter(state__in=OPEN).exists()


class FormerType(models.Model):
    """What a mention was before its type was merged. It is retyped in place, so that it keeps its link."""

    mention = models.ForeignKey(Mention, models.CASCADE, related_name="former_types")
    name = models.CharField(max_length=80)
    until = models.DateTimeField(auto_now_add=True)
