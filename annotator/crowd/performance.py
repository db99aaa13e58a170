"""How much, how fast and how well each person works, in a fixed number of queries for a page of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean, median
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Q

from annotator.crowd.models import ON_SCREEN, Check, Mark, Step
from annotator.crowd.scoring import accepted_wrong, score
from annotator.posts.models import Mention
from annotator.projects.models import Member
from annotator.workflow.models import Assignment, Link, TaskState
from annotator.workflow.stages import BLIND_STAGES
from annotator.workflow.visibility import visible_answers

State = Assignment.State
# Time, agreement and suggestions are taken over this many of each person's latest answers.
RECENT_ANSWERS = 200
PAGE_SIZE = 25


@dataclass
class Performance:
    member: Member
    answers: int = 0
    skipped: int = 0
    left_out: int = 0  # answers that do not count, as they were set aside
    checks: int = 0
    score: float | None = None
    times: list[float] = field(default_factory=list)
    peer_scores: list[float] = field(default_factory=list)  # each answer scored against each other person's
    wrong_suggestions: list[bool] = field(default_factory=list)  # whether each was accepted

    @property
    def is_stopped(self) -> bool:
        """A worker who skipped too much is stopped without being paused."""
        last = max(self.member.participations.all(), key=lambda participant: participant.pk, default=None)
        return bool(self.member.paused or (last and last.step == Step.STOPPED))

    @property
    def seconds(self) -> float | None:
        return median(self.times) if self.times else None

    @property
    def agreement(self) -> float | None:
        return fmean(self.peer_scores) if self.peer_scores else None

    @property
    def accepts_wrong(self) -> float | None:
        return fmean(self.wrong_suggestions) if self.wrong_suggestions else None


class RecentAnswer(NamedTuple):
    """A plain row, since making thousands of model instances would take most of the page's time."""

    member: int
    task: int
    slot: int | None
    seconds: float | None
    answer: dict[str, Any]
    shown: dict[str, Any]
    stage: str
    post: int
    mention: int | None
    post_decided_at: datetime | None


def performances(viewer: Member, members: Sequence[Member]) -> list[Performance]:
    by_member = {member.pk: Performance(member) for member in members}
    _add_counts(by_member)
    recent = _recent_answers(list(by_member))
    for answer in recent:
        if answer.seconds:
            by_member[answer.member].times.append(answer.seconds)
    blind = [answer for answer in recent if answer.stage in BLIND_STAGES]
    _add_agreement(by_member, blind, viewer)
    _add_suggestions(by_member, blind)
    return list(by_member.values())


def _add_counts(by_member: dict[int, Performance]) -> None:
    assignments = Assignment.objects.filter(member__in=by_member).values_list("member")
    answers = assignments.filter(state=State.SUBMITTED)
    for member_id, count in answers.annotate(Count("pk")):
        by_member[member_id].answers = count
    for member_id, count in assignments.filter(state=State.SKIPPED).annotate(Count("pk")):
        by_member[member_id].skipped = count
    for member_id, count in answers.filter(slot=None).exclude(task__state=TaskState.CHECK).annotate(Count("pk")):
        by_member[member_id].left_out = count

    marks = Mark.objects.filter(member__in=by_member, question__in=Check.objects.live())
    for member_id, count, mean in marks.values_list("member").annotate(Count("pk"), Avg("score")):
        by_member[member_id].checks = count
        by_member[member_id].score = mean


def _recent_answers(member_ids: list[int]) -> list[RecentAnswer]:
    newest_first = Assignment.objects.filter(ON_SCREEN, state=State.SUBMITTED).order_by("-submitted_at")
    # A subquery for each person reads only their newest rows, where a window function would sort all of them.
    recent = Q(pk__in=[])
    for member_id in member_ids:
        recent |= Q(pk__in=newest_first.filter(member=member_id).values("pk")[:RECENT_ANSWERS])
    own_fields = ("member", "task", "slot", "seconds", "answer", "shown")
    task_fields = ("task__stage", "task__post", "task__mention", "task__post__decided_at")
    rows = Assignment.objects.filter(recent).values_list(*own_fields, *task_fields)
    return [RecentAnswer(*row) for row in rows]


def _add_agreement(by_member: dict[int, Performance], answers: list[RecentAnswer], viewer: Member) -> None:
    votes = visible_answers(viewer, Q(task__in={answer.task for answer in answers}), in_totals=True)
    votes_on_task: dict[int, dict[int, Any]] = defaultdict(dict)
    for task_id, member_id, given in votes.values_list("task", "member", "answer"):
        votes_on_task[task_id][member_id] = given

    for answer in answers:
        visible = votes_on_task[answer.task]
        # The viewer's own vote on an open item must not be compared with one that is hidden from them.
        is_set_aside = answer.slot is None and set(visible) != {viewer.pk}
        if answer.member not in visible and not is_set_aside:
            continue
        for member_id, other in visible.items():
            peer_score = score(answer.answer, other)
            if member_id != answer.member and peer_score is not None:
                by_member[answer.member].peer_scores.append(peer_score)


def _add_suggestions(by_member: dict[int, Performance], answers: list[RecentAnswer]) -> None:
    """A suggestion is wrong where it differs from what was decided in the end."""
    decided = [answer for answer in answers if answer.post_decided_at]
    spans_of_post = defaultdict(list)
    mentions = Mention.objects.current().filter(post__in={answer.post for answer in decided})
    for span in mentions.values("post", "start", "end", "type"):
        spans_of_post[span["post"]].append(span)
    links = Link.objects.current().filter(mention__in={answer.mention or 0 for answer in decided})
    toponym_of_mention = dict(links.values_list("mention", "toponym"))

    for answer in decided:
        right: dict[str, Any]
        if answer.mention is None:
            right = {"spans": spans_of_post[answer.post]}
        elif answer.mention in toponym_of_mention:
            right = {"toponym": toponym_of_mention[answer.mention]}
        else:
            continue
        accepted = accepted_wrong(answer.answer, answer.shown, right)
        if accepted is not None:
            by_member[answer.member].wrong_suggestions.append(accepted)
