"""Storing a judgement, for one mention or for a group of an event's mentions of the same name."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any, NamedTuple, cast

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotator.assignments import answers
from annotator.assignments.eligibility import Reach, open_to
from annotator.assignments.models import OPEN, ROLE_FOR, Assignment, Task, TaskState
from annotator.assignments.visibility import visible_answers
from annotator.gazetteer.search import lookup
from annotator.linking.phases import Correction, Judgement
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Mention, Post, Sample
from annotator.prepared import prepared
from annotator.projects.errors import Conflict
from modelserver.places import Toponym
from modelserver.spans import load_spans

State = Assignment.State
# More than this many cannot be read with care in one go.
GROUP_LIMIT = 100


class Judged(NamedTuple):
    stored: Assignment
    # These three hold mentions' ids.
    also: list[int]  # the others that have this judgement now
    left_out: list[int]  # asked for, but with no slot for it
    kept: list[int]  # no longer asked for, but too late to withdraw


def toponym_for(assignment: Assignment, toponym_id: str) -> Toponym:
    # Another person's pin is in no gazetteer of this member's, but they may choose it when deciding.
    earlier = [vote.answer for vote in visible_answers(assignment.member, deciding=assignment.task)]
    for answer in filter(None, [assignment.answer, *earlier]):
        if answer["toponym"] and answer["toponym"]["id"] == toponym_id:
            return cast(Toponym, answer["toponym"])
    if toponym := lookup(assignment.member.project, toponym_id, assignment.member):
        return toponym
    raise ValidationError({"toponym": f"No gazetteer has {toponym_id!r}. Take an id from the candidates or a search."})


def open_namesakes(assignment: Assignment) -> list[Task]:
    """The event's other mentions of this name or a variant, at this phase, that the member could answer for too."""
    name = _name_of(assignment)
    if not name:
        return []
    member = assignment.member
    return _open_namesakes(Reach.of(member), assignment.task.stage, member=member.pk, **name)


def group_of(assignment: Assignment) -> list[Assignment]:
    """The member's answers on other mentions that were given with this one, and still say what it says."""
    if not assignment.answer or assignment.group != assignment.pk:
        return []
    given_with_it = assignment.member.assignments.filter(
        state=State.SUBMITTED, group=assignment.pk, task__mention__event=assignment.task.event_id
    )
    others = given_with_it.exclude(pk=assignment.pk).select_related("task__mention").order_by("task")
    shared = _for_namesakes(assignment.answer)
    return [other for other in others if other.answer == shared]


@transaction.atomic
def judge(
    assignment: Assignment,
    judgement: Judgement,
    also: Collection[int] | None,
    also_before: Collection[int] | None = None,
    **options: Any,
) -> Judged:
    """Store the judgement, and make `also` the mentions that share it. With None, no other answer is touched.

    `also_before` is the group as the person last saw it. `options` go to `answers.submit`.
    """
    task = assignment.task
    asked = _namesakes_among(assignment, also or [])
    if also is not None or judgement["correction"]:
        post = _lock(assignment, asked)
        if judgement["correction"] and assignment.answer != judgement:
            _check_correction(judgement["correction"], cast(Mention, task.mention), post)

    unticked = []
    if also is not None:
        unticked = [other for other in group_of(assignment) if other.task.mention_id not in also]
        _check_seen(assignment, unticked, also_before, options.get("version"))

    # An answer that is changed on its own leaves the group that it was given with.
    own_group = assignment.pk if assignment.group == assignment.pk else None
    stored = answers.submit(task, assignment.member, dict(judgement), group=own_group, **options)
    kept = _withdraw(unticked)
    applied = _apply(stored, asked) if also else set()
    left_out = set(also or []) - applied
    return Judged(stored, sorted(applied), sorted(left_out), kept)


def _lock(assignment: Assignment, asked: QuerySet[Task]) -> Post:
    """Lock every post of the group at once, in order, so that two groups cannot deadlock. Returns the first's post."""
    post_id = assignment.task.post_id
    answered_posts = [other.task.post_id for other in group_of(assignment)]
    locked = lock_posts([post_id, *answered_posts, *asked.values_list("post", flat=True)]).in_bulk()
    if post_id not in locked:
        raise Conflict(_("This item has moved on, so your answer can no longer be changed."))
    assignment.refresh_from_db(fields=["answer", "version", "group"])
    return locked[post_id]


def _check_seen(
    assignment: Assignment, unticked: list[Assignment], also_before: Collection[int] | None, version: int | None
) -> None:
    """A stale page must not withdraw answers that it never showed."""
    is_stale = version is not None and version != assignment.version
    for other in unticked:
        was_hidden = also_before is not None and other.task.mention_id not in also_before
        if (is_stale or was_hidden) and answers.can_change(other):
            raise answers.StaleAnswer(assignment)


def _withdraw(unticked: list[Assignment]) -> list[int]:
    """Returns the mentions for which it was too late."""
    kept = []
    for other in unticked:
        try:
            answers.withdraw(other)
        except Conflict:
            kept.append(cast(int, other.task.mention_id))
    return kept


def _apply(stored: Assignment, asked: QuerySet[Task]) -> set[int]:
    """Give the stored judgement to these tasks too. Returns the mentions that took it."""
    member = stored.member
    free = open_to(member, stored.task.stage, asked.filter(state__in=OPEN))
    held_or_in_group = member.assignments.filter(Q(state=State.LEASED) | Q(group=stored.pk), task__in=asked)
    own = asked.filter(pk__in=held_or_in_group.values("task"))
    shared = _for_namesakes(stored.answer or {})
    applied = set()
    for task in [*free, *own]:
        try:
            answers.submit(task, member, shared, seconds=0, group=stored.pk, shown=stored.shown)
        except Conflict:
            continue
        applied.add(cast(int, task.mention_id))
    if applied:
        Assignment.objects.filter(pk=stored.pk).update(group=stored.pk)
    return applied


def _for_namesakes(judgement: dict[str, Any]) -> dict[str, Any]:
    """How a context helped was judged on the first post alone; only the event is common to them all."""
    features = {name: helped for name, helped in judgement["features"].items() if name == "event"}
    return judgement | {"features": features}


def _namesakes_among(assignment: Assignment, mentions: Collection[int]) -> QuerySet[Task]:
    name = _name_of(assignment)
    if not name or not mentions:
        return Task.objects.none()
    tasks = _namesakes(assignment.task.stage, **name).filter(mention__in=mentions)
    shown_at = assignment.shown.get("disputes_shown_at")
    if shown_at and not assignment.answer:
        # An annotator may have changed a judgement since the page showed that dispute.
        newer = Assignment.objects.filter(task__mention=OuterRef("mention"), submitted_at__gt=shown_at)
        tasks = tasks.exclude(Exists(newer.exclude(task=OuterRef("pk"))))
    return tasks


def _name_of(assignment: Assignment) -> dict[str, Any]:
    """Empty where the answer is for this mention alone."""
    task = assignment.task
    mention = cast(Mention, task.mention)
    stands_alone = task.is_check or task.sample == Sample.CONTROL or not mention.stem
    if stands_alone or not assignment.member.has_role(ROLE_FOR[task.stage]):
        return {}
    return {"event": task.event_id, "stem": mention.stem, "mention": mention.pk}


def _namesakes(stage: str, *, event: int, stem: str, mention: int) -> QuerySet[Task]:
    namesakes = Mention.objects.filter(event=event, stem=stem).exclude(pk=mention)
    tasks = Task.objects.filter(mention__in=namesakes, stage=stage)
    return tasks.exclude(sample=Sample.CONTROL).exclude(state=TaskState.CHECK)


@prepared
def _open_namesakes(reach: Reach, stage: str, *, member: int, **name: Any) -> QuerySet[Task]:
    free = _namesakes(stage, **name).filter(state__in=[TaskState.NEW, TaskState.STARTED])
    started_first = reach.open_to(member, stage, free).order_by("-state", "pk")
    return started_first.select_related("mention")[:GROUP_LIMIT]


def _check_correction(correction: Correction, mention: Mention, post: Post) -> None:
    if correction["revision"] != post.revision:
        raise Conflict(_("This post's mentions changed while you were looking at it. Please look again."))
    spans = load_spans(correction["spans"])
    if spans == [mention.span]:
        raise ValidationError({"correction": _("This leaves the mention as it is.")})
    if not spans and not correction["reason"]:
        raise ValidationError({"correction": _("Say why the mention should be dropped.")})
    others = [other.span for other in post.mentions.current().exclude(pk=mention.pk)]
    if any(first.overlaps(second) for first, second in pairwise(sorted([*spans, *others]))):
        raise ValidationError({"correction": _("A span overlaps another of the post's mentions.")})
