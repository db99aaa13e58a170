from django.db import models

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
