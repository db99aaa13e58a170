from functools import cached_property

from django.db import models

from annotator.projects.models import Event, Project
from modelserver.privacy import mask
from modelserver.spans import Span


class Sample(models.TextChoices):
    CONTROL = "control"
    DEV = "dev"
    POOL = "pool"


class Post(models.Model):
    class DecidedBy(models.TextChoices):
        CONSENSUS = "consensus"
        REVIEW = "review"
        IMPORT = "import"

    project = models.ForeignKey(Project, models.CASCADE, related_name="posts", db_index=False)
    event = models.ForeignKey(Event, models.RESTRICT, related_name="posts")
    external_id = models.CharField(max_length=300)
    # As imported, so that its links can be followed. Annotators, models and releases get `masked`.
    text = models.TextField()
    lang = models.CharField(max_length=2)  # by script: "ar" or "en"
    posted_at = models.DateTimeField(null=True)
    thread = models.CharField(max_length=300, blank=True)  # the external id of its conversation's first post
    copy_key = models.BigIntegerField()  # shared by copies and retweets of one text
    sample = models.CharField(max_length=10, choices=Sample)
    # Empty until its mentions are decided, and again while it is reopened.
    decided_at = models.DateTimeField(null=True)
    decided_by = models.CharField(max_length=10, choices=DecidedBy, blank=True)
    # Counts the changes to its mentions, so that a correction applies only to what its maker saw.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "external_id"], name="one_post_an_id")]
        indexes = [
            models.Index(fields=["project", "copy_key"], name="post_copies"),
            models.Index(
                fields=["project", "decided_at"], condition=models.Q(decided_at__isnull=False), name="post_decided"
            ),
            models.Index(fields=["thread"], condition=~models.Q(thread=""), name="post_thread"),
        ]

    @cached_property
    def masked(self) -> str:
        return mask(self.text)


class MentionQuerySet(models.QuerySet["Mention"]):
    def current(self) -> "MentionQuerySet":
        return self.filter(retired_at=None)

    def decided(self) -> "MentionQuerySet":
        return self.current().filter(post__decided_at__isnull=False)


class Mention(models.Model):
    """An accepted span. One that is changed or dropped is retired, never deleted."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="mentions")
    event = models.ForeignKey(Event, models.RESTRICT, related_name="mentions", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    type = models.CharField(max_length=20)
    key = models.CharField(max_length=200)  # its masked text, through `name_key`
    # A value of Post.DecidedBy, or "correction".
    made_by = models.CharField(max_length=10)
    created_at = models.DateTimeField(auto_now_add=True)
    retired_by = models.CharField(max_length=10, blank=True)
    retired_at = models.DateTimeField(null=True)

    objects = MentionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(start__lt=models.F("end")), name="mention_not_empty"),
            models.UniqueConstraint(
                fields=["post", "start"], condition=models.Q(retired_at=None), name="one_mention_a_start"
            ),
        ]
        indexes = [models.Index(fields=["event", "key"], name="mention_name")]

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.type)

    @property
    def text(self) -> str:
        return self.post.masked[self.start : self.end]


class Suggestion(models.Model):
    """What a post is pre-annotated with."""

    IMPORTED = "import"

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="suggestion")
    spans = models.JSONField()  # as `dump_spans` writes them
    source = models.CharField(max_length=100)  # IMPORTED, or the model's version
