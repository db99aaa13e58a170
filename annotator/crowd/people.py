"""How much, how fast and how well each person works, in a fixed number of queries for a page of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from django.db.models import Avg, Count, Q

from annotator.crowd.models import ON_SCREEN, Check, Mark, Step
from annotator.crowd.scoring import accepted_wrong, score
from annotator.posts.models import Mention
from annotator.projects.models import Member
from annotator.workflow.models import Assignment, Link, TaskState
from annotator.workflow.stages import BLIND_STAGES, Stage
from annotator.workflow.visibility import visible_answers

State = Assignment.State
RECENT = 200  # answers of each person, for time, agreement and suggestions
PAGE = 25
# Plain rows, since making models of some thousands would take most of the page's time.
FIELDS = (
    "member_id", "task_id", "slot", "seconds", "answer", "shown",
    "task__stage", "task__post", "task__mention", "task__post__decided_at",
)  # fmt: skip


@dataclass
class Record:
    member: Member
    answers: int = 0
    skipped: int = 0
    left_out: int = 0  # answers that do not count, as they were set aside
    checks: int = 0
    score: float | None = None
    times: list[float] = field(default_factory=list)
    likenesses: list[float] = field(default_factory=list)
    wrong_suggestions: list[bool] = field(default_factory=list)  # whether each was accepted

    @property
    def is_stopped(self) -> bool:
        """A worker who skipped too much is stopped without being paused."""
        participations = sorted(self.member.participations.all(), key=lambda participant: participant.pk)
        return bool(self.member.paused or (participations and participations[-1].step == Step.STOPPED))

    @property
    def seconds(self) -> float | None:
        return median(self.times) if self.times else None

    @property
    def agreement(self) -> float | None:
        return fmean(self.likenesses) if self.likenesses else None

    @property
    def accepts_wrong(self) -> float | None:
        return fmean(self.wrong_suggestions) if self.wrong_suggestions else None


def records(viewer: Member, members: Sequence[Member]) -> list[Record]:
    found = {member.pk: Record(member) for member in members}
    theirs = Assignment.objects.filter(member__in=found).values_list("member")
    for field_name, state in (("answers", State.SUBMITTED), ("skipped", State.SKIPPED)):
        for pk, count in theirs.filter(state=state).annotate(Count("pk")):
            setattr(found[pk], field_name, count)
    set_aside = theirs.filter(state=State.SUBMITTED, slot=None).exclude(task__state=TaskState.CHECK)
    for pk, count in set_aside.annotate(Count("pk")):
        found[pk].left_out = count
    marks = Mark.objects.filter(member__in=found, question__in=Check.objects.live())
    for pk, count, mean in marks.values_list("member").annotate(Count("pk"), Avg("score")):
        found[pk].checks, found[pk].score = count, mean

    # A subquery a person reads only their newest rows, where a window function would sort all of them.
    newest = Assignment.objects.filter(ON_SCREEN, state=State.SUBMITTED).order_by("-submitted_at").values("pk")
    each = Q(Q(pk__in=[]), *(Q(pk__in=newest.filter(member=pk)[:RECENT]) for pk in found), _connector=Q.OR)
    recent = list(Assignment.objects.filter(each).values_list(*FIELDS, named=True))
    blind = [answer for answer in recent if answer.task__stage in BLIND_STAGES]
    for answer in recent:
        if answer.seconds:
            found[answer.member_id].times.append(answer.seconds)
    _add_agreement(viewer, blind, found)
    _add_suggestions(blind, found)
    return list(found.values())


def _add_agreement(viewer: Member, answers: list[Any], found: dict[int, Record]) -> None:
    votes = visible_answers(viewer, Q(task__in={answer.task_id for answer in answers}), in_totals=True)
    by_task: dict[int, dict[int, Any]] = defaultdict(dict)
    for task, member, given in votes.values_list("task", "member", "answer"):
        by_task[task][member] = given
    for answer in answers:
        others = by_task[answer.task_id]
        # The viewer's own vote on an open item must not be compared with one that is hidden from them.
        if answer.member_id in others or (answer.slot is None and set(others) != {viewer.pk}):
            scores = (score(answer.answer or {}, other) for pk, other in others.items() if pk != answer.member_id)
            found[answer.member_id].likenesses += [each for each in scores if each is not None]


def _add_suggestions(answers: list[Any], found: dict[int, Record]) -> None:
    """A suggestion is wrong where it differs from what was decided in the end."""
    decided = [answer for answer in answers if answer.task__post__decided_at]
    spans = defaultdict(list)
    mentions = Mention.objects.current().filter(post__in={answer.task__post for answer in decided})
    for span in mentions.values("post", "start", "end", "type"):
        spans[span["post"]].append(span)
    links = Link.objects.current().filter(mention__in={answer.task__mention or 0 for answer in decided})
    places = dict(links.values_list("mention", "toponym"))
    for answer in decided:
        mention = answer.task__mention
        if answer.task__stage == Stage.LABEL or mention in places:
            right = {"toponym": places[mention]} if mention else {"spans": spans[answer.task__post]}
            if (accepted := accepted_wrong(answer.answer or {}, answer.shown, right)) is not None:
                found[answer.member_id].wrong_suggestions.append(accepted)
