from django.db import models

from annotator.jobs.models import Job
from annotator.releases.models import Release


class Experiment(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="experiments")
    # Empty for one that a command ran. A job that runs twice keeps one result.
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    result = models.JSONField()  # as `toponymist experiment --json` prints it
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
