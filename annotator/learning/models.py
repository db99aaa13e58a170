from django.db import models

from annotator.posts.models import Post
from annotator.projects.models import Project

LANGUAGES = {"en": "English", "ar": "Arabic"}


class ModelKind(models.TextChoices):
    QUICK = "quick", "Quick learner"
    TRANSFORMER = "transformer", "Transformer"
    RANKER = "ranker", "Link ranker"


class Version(models.Model):
    """One trained model. A language's tagger is its current quick learner and its current transformer together."""

    class State(models.TextChoices):
        CURRENT = "current", "In use"
        EARLIER = "earlier", "Replaced"
        REJECTED = "rejected", "Worse on dev"
        WITHDRAWN = "withdrawn", "Withdrawn"  # some of what it learned from was set aside or deleted

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=ModelKind)
    lang = models.CharField(max_length=2, blank=True)  # a ranker serves both
    state = models.CharField(max_length=10, choices=State)
    # Someone rolled back to it, so nothing replaces it until they ask for training again.
    held = models.BooleanField(default=False)
    examples = models.PositiveIntegerField()  # the posts or links that it learned from; its file lists them
    digest = models.CharField(max_length=64, blank=True)  # of those, with their labels
    settings = models.JSONField(default=dict)
    # `dev` is compared with `dev_before`, the score of the version then in use. `control` is only shown.
    scores = models.JSONField(default=dict)
    file = models.CharField(max_length=200, blank=True)  # a zip in the default storage; empty once pruned
    origin = models.CharField(max_length=100, blank=True)  # the project and version that it was copied from
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number"),
            models.UniqueConstraint(
                fields=["project", "kind", "lang"], condition=models.Q(state="current"), name="one_current_version"
            ),
        ]

    def __str__(self) -> str:
        return f"v{self.number}"

    @property
    def language(self) -> str:
        return LANGUAGES.get(self.lang, "")


class Loop(models.Model):
    """How far a project's `suggest` job has got."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="loop")
    # It wants to be woken once `step` posts have been decided since `learned_at`.
    learned_at = models.DateTimeField(null=True)
    step = models.PositiveIntegerField(default=1)
    # Posts up to this id have had a first suggestion.
    seen_to = models.BigIntegerField(default=0)
    # The id that a later pass has reached, if one is under way, and the taggers that it was begun for.
    swept_to = models.BigIntegerField(null=True)
    stamp = models.TextField(blank=True)
    sources = models.JSONField(default=dict)  # by language, what suggests
    broken = models.JSONField(default=dict)  # by transformer, why it would not run
    ordering = models.BooleanField(default=False)  # whether active learning has ordered the queue


class CachedPrediction(models.Model):
    """A transformer's predictions for a post, kept so that a new quick learner need not wait for it."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="cached_prediction")
    network = models.CharField(max_length=300)  # the transformer's name or file
    guesses = models.JSONField()  # each a list of a Prediction's fields
