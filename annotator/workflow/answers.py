"""Storing, changing and withdrawing an answer. The caller opens a transaction, and the item is decided in it.

A Conflict is raised before anything is written, so the transaction can go on.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.projects.errors import Conflict
from annotator.projects.models import Member
from annotator.workflow.deciding import settle
from annotator.workflow.items import Item, lock_item_of, starts_afresh
from annotator.workflow.leases import take_slot
from annotator.workflow.models import Assignment, Reason, Task, TaskState
from annotator.workflow.retyping import retyped
from modelserver.text.spans import Span, dump_spans

State = Assignment.State
Answer = dict[str, Any]


class Details(NamedTuple):
    """What can come with an answer."""

    seconds: float | None = None  # how long the item was on the screen
    version: int | None = None  # of the assignment, as the person last saw it
    shown: dict[str, Any] | None = None  # replaces the record of what the person had before them
    group: int | None = None  # the assignment on which one decision was made for many mentions


class Stored(NamedTuple):
    assignment: Assignment
    is_new: bool  # False if the same answer was there already


class StaleAnswer(Conflict):
    """The stored answer is not the one that the page showed. `assignment` holds it."""

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(_("You have changed this answer in another tab or browser, so this one was not saved."))
        self.assignment = assignment


class MovedOn(Conflict):
    def __init__(self) -> None:
        super().__init__(_("This item has moved on, so your answer can no longer be changed."))


class NotNeeded(Conflict):
    def __init__(self) -> None:
        super().__init__(_("Others finished this item in the meantime, so your answer was not needed."))


NO_DETAILS = Details()


def annotation(spans: Iterable[Span], flag: str = "") -> Answer:
    """A labelling or review answer as it is stored. `flag` is a note that asks for review."""
    answer: Answer = {"spans": dump_spans(spans)}
    if flag:
        answer["flag"] = flag
    return answer


def submit(task: Task, member: Member, answer: Answer, details: Details = NO_DETAILS) -> Stored:
    """Store the member's answer, or raise Conflict. The caller has checked that the task is theirs to answer."""
    item = lock_item_of(task, member.project)
    if item is None:
        raise NotNeeded
    task = item.tasks[task.pk]
    answer = retyped(answer, member.project.merged_types)

    own = item.assignment_of(member.pk, task)
    if own:
        own.member = member
    if own and own.state == State.SUBMITTED and own.answer == answer:
        return Stored(own, is_new=False)
    if member.paused:
        raise Conflict(_(member.paused))
    if own and details.version not in (None, own.version):
        raise StaleAnswer(own)

    if own and own.state == State.SUBMITTED:
        if not can_change(own):
            raise MovedOn
        _keep_in_history(own)
    elif not own or not own.is_lease:
        own = _take_slot_late(item, task, member)
    _save_answer(own, answer, details)

    if not task.is_check and (task.decided_before or len(item.votes_on(task)) >= task.slots):
        settle(item)
    return Stored(own, is_new=True)


def withdraw(task: Task, member: Member) -> None:
    """Take an answer back, with what it decided. The item is offered again, to the same person too."""
    item = lock_item_of(task, member.project)
    own = item and item.assignment_of(member.pk, task)
    if not item or not own or not own.is_vote:
        return
    if member.paused:
        raise Conflict(_(member.paused))
    if not can_change(own):
        raise MovedOn
    _keep_in_history(own)
    own.state = State.LAPSED
    own.version += 1
    own.slot = own.answer = own.submitted_at = own.seconds = own.group = None
    own.save()
    settle(item)


def can_change(assignment: Assignment) -> bool:
    """An answer can be changed until someone has taken up what followed from it."""
    task = assignment.task
    if assignment.is_set_aside:
        return False
    if task.is_open or task.is_check:
        return True
    # Once a pilot post is finished, its annotators see each other's answers.
    if task.state != TaskState.DONE or task.corrected or task.reason == Reason.PILOT:
        return False
    if task.mention and task.mention.retired_at:
        return False

    later = Task.objects.filter(post=task.post_id, pk__gt=task.pk).exclude(state=TaskState.CHECK)
    later_on_item = later.filter(mention=task.mention_id)
    if any(starts_afresh(other) for other in later_on_item):
        return False
    # What follows from a post's task includes the linking of its mentions.
    following = later_on_item if task.mention_id else later
    in_hand = Q(state=State.SUBMITTED) | Q(state=State.LEASED, expires_at__gt=timezone.now())
    return not Assignment.objects.filter(in_hand, task__in=following).exists()


def _save_answer(own: Assignment, answer: Answer, details: Details) -> None:
    now = timezone.now()
    if own.seconds is None:
        # A page knows better than we do, as it fetches ahead. But it cannot have taken longer than the lease ran.
        held = (now - own.leased_at).total_seconds()
        own.seconds = held if details.seconds is None else min(details.seconds, held)
    if details.shown is not None:
        own.shown = details.shown
    own.shown.setdefault("guidelines", own.member.project.guidelines_version)
    own.state = State.SUBMITTED
    own.answer = answer
    own.submitted_at = now
    own.version += 1
    own.group = details.group
    fields = ["state", "answer", "earlier", "leased_at", "submitted_at", "seconds", "version", "shown", "group"]
    own.save(update_fields=fields)


def _keep_in_history(own: Assignment) -> None:
    submitted_at = own.submitted_at.isoformat() if own.submitted_at else None
    own.earlier.append({"at": submitted_at, "answer": own.answer})


def _take_slot_late(item: Item, task: Task, member: Member) -> Assignment:
    """An answer without a lease is kept if a slot is free."""
    if _answered_at_another_stage(item, task, member):
        raise NotNeeded
    lapsed = item.assignment_of(member.pk, task)
    first_leased_at = lapsed.leased_at if lapsed else None
    own = take_slot(item, task, member)
    if own is None:
        raise NotNeeded
    # The person has had the item before them since their first lease.
    own.leased_at = first_leased_at or own.leased_at
    return own


def _answered_at_another_stage(item: Item, task: Task, member: Member) -> bool:
    """Nobody reviews a post that they labelled, or judges a mention in two phases, unless the team is small."""
    if member.project.small_team or task.rules.blind:
        return False
    for assignment in item.assignments:
        other = assignment.task
        is_other_stage = other.round == task.round and other.stage != task.stage
        if assignment.member_id == member.pk and assignment.answer and is_other_stage:
            return True
    return False
