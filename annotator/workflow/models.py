from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Event, Member, Project
from annotator.workflow.stages import STAGES, Stage, StageRules


class Reason(models.TextChoices):
    """Why an item came to a stage, other than in the ordinary course."""

    DISPUTED = "disputed", _("Most annotators marked a place, but not the same way.")
    FLAGGED = "flagged", _("An annotator asked for a second look.")
    DIFFERENT = "different", _("The annotators chose differently.")
    UNSURE = "unsure", _("It was linked with low confidence.")
    NOT_FOUND = "not_found", _("No place was found for it.")
    CORRECTION = "correction", _("A correction to the mention was proposed.")
    STRANDED = "stranded", _("Nobody was left who could take it at the stage before.")
    REOPENED = "reopened", _("It was decided, and then reopened.")
    PILOT = "pilot", _("It is part of the pilot round.")
    SET_ASIDE = "set_aside", _("An answer that it had was set aside.")


class TaskState(models.TextChoices):
    NEW = "new"
    STARTED = "started"  # someone has had it, and a slot is free
    FULL = "full"  # every slot is leased or answered
    DONE = "done"
    SEALED = "sealed"  # over, and its answers can no longer be changed
    WITHDRAWN = "withdrawn"
    CHECK = "check"  # a decided item put as a check question: it has no slots and decides nothing


OPEN = (TaskState.NEW, TaskState.STARTED, TaskState.FULL)


class Task(models.Model):
    """One item at one stage. The item is a mention, or the post itself where there is none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks", db_index=False)
    stage = models.CharField(max_length=10, choices=Stage)
    post = models.ForeignKey(Post, models.CASCADE, related_name="tasks")
    mention = models.ForeignKey(Mention, models.CASCADE, null=True, related_name="tasks", db_index=False)
    # Copied from the post, so that the queue is read from this table alone.
    event = models.ForeignKey(Event, models.RESTRICT, related_name="+", db_index=False)
    lang = models.CharField(max_length=2)
    sample = models.CharField(max_length=10, choices=Sample)

    round = models.PositiveSmallIntegerField(default=1)  # rises when the item is sent round again from the start
    reason = models.CharField(max_length=12, choices=Reason, blank=True)
    slots = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=TaskState, default=TaskState.NEW)
    rank = models.FloatField()  # lowest first
    closed_at = models.DateTimeField(null=True)
    # It has had all its answers once. It can still be open, if one was then withdrawn or set aside.
    decided_before = models.BooleanField(default=False)
    # The project's rule for disputes when the post was first decided. Deciding it again uses the same rule.
    disputes = models.CharField(max_length=10, blank=True)
    # Its answers corrected the post's mentions.
    corrected = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["post"], condition=Q(mention=None, state__in=OPEN), name="one_task_a_post"),
            models.UniqueConstraint(
                fields=["mention"], condition=Q(mention__isnull=False, state__in=OPEN), name="one_task_a_mention"
            ),
        ]
        indexes = [
            # Without the condition, SQLite would look for a post's own task among all those with no mention.
            models.Index(fields=["mention"], condition=Q(mention__isnull=False), name="task_mention"),
            models.Index(fields=["project", "stage", "state", "sample", "rank"], name="task_queue"),
            models.Index(
                fields=["project", "stage", "state", "rank"], condition=Q(state="started"), name="task_started"
            ),
        ]

    @property
    def rules(self) -> StageRules:
        return STAGES[self.stage]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def is_check(self) -> bool:
        return self.state == TaskState.CHECK

    @property
    def unaided(self) -> bool:
        """Control items get no help from a model, nor do items whose own answer it may have learned."""
        came_back = self.round > 1 or self.reason in (Reason.REOPENED, Reason.SET_ASIDE)
        lost_an_answer = self.decided_before and self.is_open
        return self.sample == Sample.CONTROL or came_back or lost_an_answer

    def on_same_item(self) -> models.QuerySet["Task"]:
        return Task.objects.filter(post=self.post_id, mention=self.mention_id)


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def votes(self) -> "AssignmentQuerySet":
        """The answers that count. One to a check question, or one that was set aside, holds no slot."""
        return self.filter(state=Assignment.State.SUBMITTED, slot__isnull=False)


class Assignment(models.Model):
    """One person's lease on a slot of a task, and then their answer."""

    class State(models.TextChoices):
        LEASED = "leased"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"
        LAPSED = "lapsed"  # it expired and someone else took the slot, or its task ended

    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    slot = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    leased_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    # What the person had before them: `guidelines` (version), `suggestions` or `candidates`, and their `source`.
    shown = models.JSONField(default=dict)
    # {"spans", "flag"} for a post; for a mention, the fields of phases.Judgement.
    answer = models.JSONField(null=True)
    earlier = models.JSONField(default=list)  # [{"at", "answer"}] that this answer replaced
    # Rises each time its person stores or withdraws an answer, so that a stale page can be told.
    version = models.PositiveIntegerField(default=0)
    submitted_at = models.DateTimeField(null=True)
    set_aside_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    skip_reason = models.CharField(max_length=500, blank=True)
    # Set where one decision answered for many mentions: the id of the assignment on which it was made.
    group = models.BigIntegerField(null=True)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "slot"], name="one_person_a_slot"),
            models.UniqueConstraint(fields=["task", "member"], name="one_slot_a_person"),
        ]
        indexes = [
            models.Index(fields=["member", "state", "submitted_at"], name="assignment_own"),
            models.Index(fields=["state", "expires_at"], condition=Q(state="leased"), name="assignment_leases"),
        ]

    @property
    def is_lease(self) -> bool:
        return self.state == Assignment.State.LEASED

    @property
    def is_vote(self) -> bool:
        return self.state == Assignment.State.SUBMITTED and self.slot is not None

    @property
    def is_set_aside(self) -> bool:
        return self.state == Assignment.State.SUBMITTED and self.slot is None and not self.task.is_check


class LinkQuerySet(models.QuerySet["Link"]):
    def current(self) -> "LinkQuerySet":
        return self.filter(retired_at=None)

    def decided(self) -> "LinkQuerySet":
        return self.current().filter(mention__post__decided_at__isnull=False)


class Link(models.Model):
    """A mention's accepted toponym. One that is replaced or reopened, or whose mention goes, is retired."""

    IMPORTED = 0

    mention = models.ForeignKey(Mention, models.CASCADE, related_name="links")
    # A copy of the toponym as it was at `created_at`; none for an unresolvable mention.
    toponym = models.JSONField(null=True)
    toponym_id = models.CharField(max_length=100, blank=True, db_index=True)
    phase = models.PositiveSmallIntegerField()  # 1 to 3, or IMPORTED
    confidence = models.PositiveSmallIntegerField(null=True)
    keyword = models.TextField(blank=True)
    features = models.JSONField(default=dict)  # from phases.CONTEXTS to "yes", "no" or "absent"
    created_at = models.DateTimeField(auto_now_add=True)
    retired_at = models.DateTimeField(null=True)

    objects = LinkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["mention"], condition=models.Q(retired_at=None), name="one_link_a_mention")
        ]

    @property
    def is_gold(self) -> bool:
        """Whether it was imported, and still stands."""
        return self.phase == Link.IMPORTED and self.retired_at is None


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
