from django.db import models

from annotator.projects.models import Project

FULL = "full"
IDS_ONLY = "ids-only"
EDITIONS = (FULL, IDS_ONLY)


class Release(models.Model):
    """Written once, after all of its files are in storage."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases", db_index=False)
    version = models.CharField(max_length=50)
    options = models.JSONField()  # the fields of options.Options
    folder = models.CharField(max_length=200)  # in default_storage
    files = models.JSONField()  # for each edition, from a file's name to its {"bytes", "sha256"}
    about = models.JSONField()  # its manifest, less the edition and the files
    changes = models.JSONField(null=True)  # since the project's release before it, as `ledger.changes_since` counts
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_release_a_version")]

    def __str__(self) -> str:
        return self.version

    def path(self, edition: str, name: str) -> str:
        return f"{self.folder}/{edition}/{name}"

    @property
    def ledger_path(self) -> str:
        return self.path("private", "ledger.bin")
