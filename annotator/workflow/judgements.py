"""Storing a judgement, for one mention or for a group of namesakes. The caller opens a transaction."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, cast

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post
from annotator.projects.errors import Conflict
from annotator.workflow import answers
from annotator.workflow.answers import Details, Stored
from annotator.workflow.eligibility import open_to
from annotator.workflow.models import OPEN, Assignment, Task
from annotator.workflow.namesakes import for_namesakes, group_of, namesakes_among
from annotator.workflow.phases import Correction, Judgement
from modelserver.text.spans import load_spans


class Group(NamedTuple):
    """The other mentions that a judgement is for, by id."""

    ticked: Collection[int]
    # The stored answer's group as the person last saw it, if the page says.
    seen: Collection[int] | None = None


class Judged(NamedTuple):
    stored: Stored
    namesakes: list[Stored]  # the others that have this judgement now
    left_out: list[int]  # mentions that were ticked, but had no slot for it
    kept: list[int]  # mentions that were unticked, but too late to withdraw


def judge(assignment: Assignment, judgement: Judgement, details: Details, group: Group | None = None) -> Judged:
    """Store the judgement, and make `group` the mentions that share it. With no group, no other answer is touched."""
    ticked = namesakes_among(assignment, group.ticked) if group and group.ticked else Task.objects.none()
    if group or judgement["correction"]:
        post = _lock_group(assignment, ticked)
        if judgement["correction"] and assignment.answer != judgement:
            _check_correction(judgement["correction"], cast(Mention, assignment.task.mention), post)
    unticked = _unticked(assignment, group, details.version) if group else []

    # An answer that is changed on its own leaves the group that it was given with.
    own_group = assignment.pk if assignment.group == assignment.pk else None
    stored = answers.submit(assignment.task, assignment.member, dict(judgement), details._replace(group=own_group))
    if group is None:
        return Judged(stored, [], [], [])

    kept = _withdraw(unticked)
    namesakes = _share(assignment, stored.assignment, ticked) if group.ticked else []
    answered = {namesake.assignment.task.mention_id for namesake in namesakes}
    left_out = sorted(mention_id for mention_id in set(group.ticked) if mention_id not in answered)
    return Judged(stored, namesakes, left_out, kept)


def _lock_group(assignment: Assignment, ticked: QuerySet[Task]) -> Post:
    """Lock every post of the group at once, so that two groups cannot deadlock. Returns the assignment's post."""
    post_id = assignment.task.post_id
    answered_posts = [other.task.post_id for other in group_of(assignment)]
    for post in lock_posts([post_id, *answered_posts, *ticked.values_list("post", flat=True)]):
        if post.pk == post_id:
            assignment.refresh_from_db(fields=["answer", "version", "group"])
            return post
    raise answers.MovedOn


def _unticked(assignment: Assignment, group: Group, version: int | None) -> list[Assignment]:
    """The answers to withdraw. A stale page must not withdraw any that it never showed."""
    is_stale = version not in (None, assignment.version)
    unticked = [other for other in group_of(assignment) if other.task.mention_id not in group.ticked]
    for other in unticked:
        was_hidden = group.seen is not None and other.task.mention_id not in group.seen
        if (is_stale or was_hidden) and answers.can_change(other):
            raise answers.StaleAnswer(assignment)
    return unticked


def _withdraw(unticked: list[Assignment]) -> list[int]:
    """Returns the mentions for which it was too late."""
    kept = []
    for other in unticked:
        try:
            answers.withdraw(other.task, other.member)
        except Conflict:
            kept.append(cast(int, other.task.mention_id))
    return kept


def _share(assignment: Assignment, first: Assignment, ticked: QuerySet[Task]) -> list[Stored]:
    """Give the first answer to those of the ticked tasks that can take it."""
    member = assignment.member
    free = open_to(member, first.task.stage, ticked.filter(state__in=OPEN))
    held_or_in_group = Q(state=Assignment.State.LEASED) | Q(group=first.pk)
    own = ticked.filter(pk__in=member.assignments.filter(held_or_in_group, task__in=ticked).values("task"))

    shared = for_namesakes(first.answer or {})
    details = Details(seconds=0, shown=first.shown, group=first.pk)
    namesakes = []
    for task in dict.fromkeys([*free, *own]):
        try:
            namesakes.append(answers.submit(task, member, shared, details))
        except Conflict:
            continue
    if namesakes:
        Assignment.objects.filter(pk=first.pk).update(group=first.pk)
    return namesakes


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
