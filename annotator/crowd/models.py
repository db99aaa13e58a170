import secrets
from collections import Counter
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Member, Project
from annotator.workflow.mentions import current_spans
from annotator.workflow.models import Assignment, Link, Task
from annotator.workflow.stages import Stage
from modelserver.text.spans import dump_spans

State = Assignment.State
# One decision for many mentions counts as one piece of work: the assignment that was on the screen.
ON_SCREEN = Q(group=None) | Q(group=F("pk"))
STAGES = [(Stage.LABEL, "Labelling"), (Stage.LINK1, "Linking, phase 1")]
# Ids and codes go into spreadsheets and addresses, so they hold nothing that either would interpret.
WORD = RegexValidator(r"\A[A-Za-z0-9][A-Za-z0-9_.@-]*\Z", _("Use Latin letters and digits, and _ . @ or - after them."))


def between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Rule(models.Model):
    """How a project checks people. It has none until its first check question is made."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    share = models.FloatField(
        "share of items that are checks",
        default=0.1,
        validators=between(0, 0.5),
        help_text="Newcomers, and people below the bar, get three times as many. 0 leaves only the qualification.",
    )
    bar = models.FloatField(
        default=0.8, validators=between(0, 1), help_text="The mean score expected on checks. 0 pauses nobody."
    )
    allowance = models.FloatField(
        default=2.0,
        validators=between(0, 20),
        help_text="Someone is paused once their last 20 checks fall short of the bar by more than this many points.",
    )


class CheckQuerySet(models.QuerySet["Check"]):
    def live(self) -> "CheckQuerySet":
        """A check lapses when its item is reopened or its answer changes, and its scores no longer count."""
        unchanged = Q(link=None, revision=F("task__post__revision")) | Q(link__isnull=False, link__retired_at=None)
        return self.filter(unchanged, withdrawn=False, task__post__decided_at__isnull=False)

    def with_answers(self) -> "CheckQuerySet":
        related = ("task__post__mentions", "task__post__project__types")
        return self.select_related("link", "task__mention", "task__post").prefetch_related(*related)


class Check(models.Model):
    """A decided item whose answer tests people or, as practice, is shown to them."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="question")
    revision = models.PositiveIntegerField()  # of the post, when the check was made
    link = models.ForeignKey(Link, models.CASCADE, null=True, related_name="+")
    practice = models.BooleanField(default=False)
    note = models.CharField(max_length=500, blank=True)  # explains a practice item's answer
    # {"suggestions": spans}, or for a mention {"first": id, "decoy": id}: see check_suggestions.py.
    carries = models.JSONField(default=dict)
    withdrawn = models.BooleanField(default=False)

    objects = CheckQuerySet.as_manager()

    def answer(self) -> dict[str, Any]:
        if self.link:
            return {"toponym": self.link.toponym}
        return {"spans": dump_spans(current_spans(self.task.post.mentions.all()))}


class Mark(models.Model):
    """Someone's score on a check, from 0 to 1."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True, related_name="mark")
    question = models.ForeignKey(Check, models.CASCADE, related_name="marks")
    member = models.ForeignKey(Member, models.CASCADE, related_name="marks")
    score = models.FloatField()
    # Whether it counts towards a pause. A qualification's marks do not, nor those from before an admin let them go on.
    counts = models.BooleanField(default=True)


class SetAside(models.Model):
    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="set_aside")
    paused_before = models.CharField(max_length=300, blank=True)


def new_key() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return secrets.token_hex(4).upper()


class Study(models.Model):
    CODES = ("completion_code", "screened_out_code", "no_work_code", "stopped_code")

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    key = models.CharField(max_length=24, unique=True, default=new_key)
    name = models.CharField(max_length=200, help_text="Workers see it.")
    stage = models.CharField("work", max_length=10, choices=STAGES, default=Stage.LABEL)
    items = models.PositiveIntegerField(
        "items a participant", default=50, validators=between(1, 5000), help_text="Hidden checks are among them."
    )
    places = models.PositiveIntegerField(
        "participants at most", default=100, validators=between(1, 10_000), help_text="Everyone who consents counts."
    )
    languages = models.JSONField(default=list, blank=True)
    countries = models.JSONField(default=list, blank=True)
    consent = models.TextField(
        "your part of the consent notice",
        blank=True,
        help_text="Markdown: who runs the study, why, and how to reach you. It follows the notice on content and data.",
    )
    questions = models.PositiveSmallIntegerField("questions in the qualification", default=5, validators=between(0, 50))
    pass_mark = models.FloatField(default=0.6, validators=between(0, 1), help_text="The mean score needed on them.")
    completion_code = models.CharField(max_length=100, default=new_code, validators=[WORD])
    screened_out_code = models.CharField(
        "code for failing the qualification", max_length=100, default=new_code, validators=[WORD]
    )
    no_work_code = models.CharField("code when no work is left", max_length=100, default=new_code, validators=[WORD])
    stopped_code = models.CharField("code for being paused", max_length=100, default=new_code, validators=[WORD])
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.key])

    def code_for(self, step: str) -> str:
        codes: dict[str, str] = {
            Step.COMPLETED: self.completion_code,
            Step.RAN_OUT: self.completion_code,
            Step.SCREENED_OUT: self.screened_out_code,
            Step.NO_WORK: self.no_work_code,
            Step.STOPPED: self.stopped_code,
        }
        return codes[step]

    def clean(self) -> None:
        if not 0 <= self.pass_mark <= 1:  # NaN passes the field's validators
            raise ValidationError({"pass_mark": "Give a number from 0 to 1."})
        if any(self.completion_code == getattr(self, name) for name in self.CODES[1:]):
            raise ValidationError({"completion_code": "The other codes must differ from this one."})


class Step(models.TextChoices):
    GUIDELINES = "guidelines"
    PRACTICE = "practice"
    QUALIFICATION = "qualification"
    BATCH = "batch"
    COMPLETED = "completed"
    RAN_OUT = "ran_out", "Completed: the work ran out"
    SCREENED_OUT = "screened_out", "Failed the qualification"
    NO_WORK = "no_work", "Found no work"
    STOPPED = "stopped", "Paused"


AT_WORK = (Step.QUALIFICATION, Step.BATCH)


class Counts(NamedTuple):
    done: int
    held: int
    skipped: int
    seconds: float


class Participant(models.Model):
    """One worker in one study. In all of a project's studies they are one member."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    member = models.ForeignKey(Member, models.CASCADE, related_name="participations")
    # The id that the platform or the worker gave. Anyone can forge it, so it never signs anyone in.
    external_id = models.CharField(max_length=100, db_index=True)
    prolific = models.BooleanField(default=False)
    prolific_study = models.CharField(max_length=100, blank=True)
    prolific_session = models.CharField(max_length=100, blank=True)
    step = models.CharField(max_length=20, choices=Step, default=Step.GUIDELINES)
    practised = models.PositiveSmallIntegerField(default=0)
    qualification = models.FloatField(null=True)
    joined_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)  # the batch
    ended_at = models.DateTimeField(null=True)
    # Every code that they were shown, the latest last. Pay depends on these, and the study's own can be edited.
    codes = models.JSONField(default=list)
    # Skips that no longer count against them, since an admin let them go on.
    skips_forgiven = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "member"], name="once_a_study"),
            models.UniqueConstraint(fields=["member"], condition=Q(ended_at=None), name="one_study_at_a_time"),
        ]

    @property
    def code(self) -> str:
        return str(self.codes[-1]) if self.codes else ""

    @property
    def items_wanted(self) -> int:
        """How many the qualification or the batch holds, whichever they are at."""
        return self.study.questions if self.step == Step.QUALIFICATION else self.study.items

    def note_code(self, code: str) -> None:
        if code != self.code:
            self.codes.append(code)
            self.save(update_fields=["codes"])

    def counts(self) -> Counts:
        """Of the batch or, before it, of the qualification."""
        since = self.started_at or self.joined_at
        items = Assignment.objects.filter(ON_SCREEN, member=self.member_id, leased_at__gte=since)
        if self.ended_at:
            items = items.filter(leased_at__lte=self.ended_at)
        rows = list(items.values_list("state", "seconds"))
        states = Counter(state for state, _seconds in rows)
        seconds = sum(seconds or 0.0 for _state, seconds in rows)
        return Counts(states[State.SUBMITTED], states[State.LEASED], states[State.SKIPPED], seconds)
