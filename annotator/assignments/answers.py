"""Storing, changing and withdrawing an answer. Its item is decided in the same transaction."""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.eligibility import answered_at_another_stage
from annotator.assignments.leases import assignments_of, lock, take_slot
from annotator.assignments.models import Assignment, Reason, Task, TaskState
from annotator.projects.errors import Conflict
from annotator.projects.models import Member
from annotator.workflow.deciding import settle
from annotator.workflow.history import starts_afresh
from annotator.workflow.retyping import retyped

State = Assignment.State
Answer = dict[str, Any]

# Sent inside the transaction, with `assignment`, once a new or changed answer is stored and its item decided.
answered = Signal()


class StaleAnswer(Conflict):
    """The stored answer is not the one that the page showed. `assignment` holds it."""

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(_("You have changed this answer in another tab or browser, so this one was not saved."))
        self.assignment = assignment


@transaction.atomic
def submit(
    task: Task,
    member: Member,
    answer: Answer,
    seconds: float | None = None,
    version: int | None = None,
    **fields: Any,
) -> Assignment:
    """Store the member's answer, or raise Conflict. The caller has checked that the task is theirs to answer.

    `version` is that of the assignment as the member last saw it.
    """
    lock(task, member.project)
    answer = retyped(answer, member.project.merged_types)
    own = _own_assignment(task, member)
    if own and own.state == State.SUBMITTED and own.answer == answer:
        return own
    if member.paused:
        raise Conflict(_(member.paused))
    if own and version is not None and version != own.version:
        raise StaleAnswer(own)

    if own and own.state == State.SUBMITTED:
        _check_changeable(own)
        _keep_in_history(own)
    elif not own or own.state != State.LEASED:
        own = _take_slot_late(task, member, own)

    now = timezone.now()
    if own.seconds is None:
        # A page knows better than we do, as it fetches ahead. But it cannot have taken longer than the lease ran.
        held = (now - own.leased_at).total_seconds()
        own.seconds = held if seconds is None else min(seconds, held)
    own.state = State.SUBMITTED
    own.answer = answer
    own.submitted_at = now
    own.version += 1
    own.shown.setdefault("guidelines", member.project.guidelines_version)
    for name, value in fields.items():
        setattr(own, name, value)
    changed = ["state", "answer", "earlier", "leased_at", "submitted_at", "seconds", "version", "shown", *fields]
    own.save(update_fields=changed)

    if task.state in (TaskState.FULL, TaskState.DONE) or task.decided_before:
        settle(task)
    answered.send(Assignment, assignment=own)
    return own


@transaction.atomic
def withdraw(assignment: Assignment) -> None:
    """Take an answer back, with what it decided. The item is offered again, to the same person too."""
    task, member = assignment.task, assignment.member
    lock(task, member.project)
    own = _own_assignment(task, member)
    if own is None or own.state != State.SUBMITTED:
        return
    if member.paused:
        raise Conflict(_(member.paused))
    _check_changeable(own)
    if task.is_check:
        raise Conflict(_("This item has moved on, so your answer can no longer be changed."))
    _keep_in_history(own)
    own.state = State.LAPSED
    own.version += 1
    own.slot = own.answer = own.submitted_at = own.seconds = own.group = None
    own.save()
    settle(task)


def can_change(assignment: Assignment) -> bool:
    """An answer can be changed until someone has taken up what followed from it."""
    task = assignment.task
    if task.is_check:
        return True
    if assignment.is_set_aside:
        return False
    if task.is_open:
        return True
    # Once a pilot post is finished, its annotators see each other's answers.
    if task.reason == Reason.PILOT:
        return False
    return not is_taken_up(task)


def is_taken_up(task: Task) -> bool:
    """Whether a closed task's result has been replaced, or someone holds or has answered what followed from it."""
    if task.state != TaskState.DONE or task.corrected:
        return True
    if task.mention_id and Task.objects.filter(pk=task.pk, mention__retired_at__isnull=False).exists():
        return True
    later = Task.objects.filter(post=task.post_id, pk__gt=task.pk).exclude(state=TaskState.CHECK)
    if any(starts_afresh(other) for other in later.filter(mention=task.mention_id)):
        return True
    if task.mention_id:
        later = later.filter(mention=task.mention_id)
    in_hand = Q(state=State.SUBMITTED) | Q(state=State.LEASED, expires_at__gt=timezone.now())
    return Assignment.objects.filter(in_hand, task__in=later).exists()


def _own_assignment(task: Task, member: Member) -> Assignment | None:
    for assignment in assignments_of(task=task.pk):
        if assignment.member_id == member.pk:
            assignment.task = task
            assignment.member = member
            return assignment
    return None


def _check_changeable(own: Assignment) -> None:
    if not can_change(own):
        raise Conflict(_("This item has moved on, so your answer can no longer be changed."))


def _keep_in_history(own: Assignment) -> None:
    submitted_at = own.submitted_at.isoformat() if own.submitted_at else None
    own.earlier.append({"at": submitted_at, "answer": own.answer})


def _take_slot_late(task: Task, member: Member, lapsed: Assignment | None) -> Assignment:
    """An answer without a lease is kept if a slot is free."""
    own = None if answered_at_another_stage(member, task) else take_slot(task, member)
    if own is None:
        raise Conflict(_("Others finished this item in the meantime, so your answer was not needed."))
    own.member = member
    if lapsed:
        # The person has had the item before them since their first lease.
        own.leased_at = lapsed.leased_at
    return own
