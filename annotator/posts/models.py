from functools import cached_property
from typing import Any

from django.db import models, transaction

from annotator.jobs.models import Job
from annotator.projects.models import Event, Member, Project, lock_project
from modelserver.text.masking import mask
from modelserver.text.spans import Span

FILES_IN_TITLE = 3


class Sample(models.TextChoices):
    CONTROL = "control"
    DEV = "dev"
    POOL = "pool"


class Import(models.Model):
    """One run of importing. Until it is started it is a draft, of which only the files are kept.

    Other models point to it with a field called `batch`, as `import` is a keyword.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    # Pages, commands and the API know an import by this, which counts within its project.
    number = models.PositiveIntegerField(default=0)
    by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # [{"name", "size"}], each with "path" for a command's own file, or "stored" while an upload is
    # kept.
    files = models.JSONField(default=list)
    options = models.JSONField(default=dict)
    # These commit with each chunk, so that a job that runs again goes on from where it was.
    rows = models.PositiveBigIntegerField(default=0)
    counts = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_import_a_number")]

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.number:
            lock_project(self.project)
            last = self.project.imports.aggregate(last=models.Max("number"))["last"]
            self.number = (last or 0) + 1
        super().save(*args, **kwargs)

    @property
    def state(self) -> str:
        if self.job and self.job.state != Job.State.DONE:
            return self.job.state
        if self.undone_at:
            return "undone"
        if self.finished_at:
            return "done"
        return "running" if self.started_at else "draft"

    @property
    def title(self) -> str:
        names = [file["name"].rpartition("/")[2] for file in self.files] or ["Sent by a program"]
        title = ", ".join(names[:FILES_IN_TITLE])
        if len(names) > FILES_IN_TITLE:
            title += f" and {len(names) - FILES_IN_TITLE} more"
        return title


class ImportNote(models.Model):
    """A line of an import's report."""

    KINDS = ("rejected", "left_out", "conflicts", "repaired")

    batch = models.ForeignKey(Import, models.CASCADE, related_name="notes", db_index=False)
    kind = models.CharField(max_length=10)
    file = models.TextField()
    line = models.PositiveBigIntegerField()
    reason = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["batch", "kind", "id"], name="import_notes")]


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
    # A copy is not labelled. People get another post of its event with the same `copy_key`.
    is_copy = models.BooleanField(default=False)
    batch = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="posts")
    # Empty until its mentions are decided, and again while it is reopened.
    decided_at = models.DateTimeField(null=True)
    decided_by = models.CharField(max_length=10, choices=DecidedBy, blank=True)
    # Counts the changes to its mentions, so that a correction applies only to what its maker saw.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "external_id"], name="one_post_an_id")]
        indexes = [
            models.Index(fields=["project", "id"], name="post_order"),
            models.Index(fields=["project", "copy_key", "is_copy"], name="post_copies"),
            models.Index(
                fields=["project", "decided_at"], condition=models.Q(decided_at__isnull=False), name="post_decided"
            ),
            models.Index(
                fields=["event", "decided_at"],
                condition=models.Q(decided_at__isnull=False),
                name="post_decided_in_event",
            ),
            models.Index(fields=["event", "lang"], name="post_language"),
            models.Index(fields=["project", "thread"], condition=~models.Q(thread=""), name="post_thread"),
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

    CORRECTION = "correction"

    post = models.ForeignKey(Post, models.CASCADE, related_name="mentions")
    event = models.ForeignKey(Event, models.RESTRICT, related_name="mentions", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    type = models.CharField(max_length=20)
    key = models.CharField(max_length=200)  # its masked text, through `name_key`
    stem = models.CharField(max_length=200)  # the key through `stem`, which its variants share
    # A value of Post.DecidedBy, or CORRECTION.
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
        indexes = [
            models.Index(fields=["event", "key"], name="mention_name"),
            models.Index(fields=["event", "stem"], name="mention_stem"),
        ]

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


class Addition(models.Model):
    """A label that an import put on a post from before it, noted so that the import can be undone."""

    class Kind(models.TextChoices):
        SUGGESTION = "suggestion"
        DECISION = "decision"
        ANNOTATION = "annotation"
        LINK = "link"
        COPY = "copy"  # the post had been held back as a copy

    batch = models.ForeignKey(Import, models.CASCADE, related_name="additions")
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    ref = models.BigIntegerField(null=True)  # the assignment's or link's id


class Repeat(models.Model):
    """An import brought a post that the project had already, so undoing an earlier import must leave it."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="repeats")
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    has_text = models.BooleanField()  # A row with only an id and labels could not have added the post.
    # The import's `labels` option, if the row had labels that agree with the post's.
    labels = models.CharField(max_length=12, blank=True)


class DeletedPost(models.Model):
    """Keeps a post that an admin deleted from coming back with the next import."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deleted_posts", db_index=False)
    external_id = models.CharField(max_length=300)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "external_id"], name="one_deletion_an_id")]
