"""The ways in to an account."""

from django.db import models


class SignInLink(models.Model):
    user = models.ForeignKey("projects.User", models.CASCADE, related_name="sign_in_links")
    # Empty for a link from a command, which is the operator's.
    made_by = models.ForeignKey("projects.User", models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Invitation(models.Model):
    """Asks the holder of an existing account to join a project."""

    project = models.ForeignKey("projects.Project", models.CASCADE, related_name="invitations")
    user = models.ForeignKey("projects.User", models.CASCADE, related_name="+")
    made_by = models.ForeignKey("projects.User", models.CASCADE, related_name="+")
    terms = models.JSONField()  # the roles, countries and languages
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_invitation")]


class ApiToken(models.Model):
    user = models.ForeignKey("projects.User", models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)


class SignInAttempt(models.Model):
    username = models.CharField(max_length=150, db_index=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)
