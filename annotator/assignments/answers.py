"""Storing answers, and deciding an item in the same transaction as its last one."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.leases import assignments_of, lock, take_slot
from annotator.assignments.models import Assignment, Task, TaskState
from annotator.assignments.queue import close
from annotator.prepared import prepared
from annotator.projects.errors import Conflict
from annotator.projects.models import Member

State = Assignment.State
Answer = dict[str, Any]
Decider = Callable[[Task, list[Answer]], None]

# Sent inside the transaction, with `assignment`, once a new or changed answer is stored and its item decided.
answered = Signal()
_deciders: dict[str, Decider] = {}


def decides(*stages: str) -> Callable[[Decider], Decider]:
    """Registers what turns a task's answers into a result or a next stage. It may be called again with others."""

    def register(decider: Decider) -> Decider:
        _deciders.update(dict.fromkeys(stages, decider))
        return decider

    return register


@transaction.atomic
def submit(task: Task, member: Member, answer: Answer, seconds: float | None = None, **fields: Any) -> Assignment:
    """Store the member's answer, or raise Conflict. The caller has checked that the task is theirs to answer."""
    lock(task, member.project)
    own = next((it for it in assignments_of(task=task.pk) if it.member_id == member.pk), None)
    if own and own.state == State.SUBMITTED:
        if own.answer == answer:
            return own
        if taken_up(task):
            raise Conflict(_("This item has moved on, so your answer can no longer be changed."))
        own.earlier.append({"at": own.submitted_at and own.submitted_at.isoformat(), "answer": own.answer})
    elif member.paused:
        raise Conflict(_(member.paused))
    elif not own or own.state != State.LEASED:
        own = take_slot(task, member)
        if own is None:
            raise Conflict(_("Others finished this item in the meantime, so your answer was not needed."))
    now = timezone.now()
    if own.seconds is None:
        # A page knows better than we do, as it fetches ahead; but it cannot have taken longer than the lease ran.
        held = (now - own.leased_at).total_seconds()
        own.seconds = held if seconds is None else min(seconds, held)
    own.state, own.answer, own.submitted_at = State.SUBMITTED, answer, now
    own.task, own.member = task, member
    own.shown.setdefault("guidelines", member.project.guidelines_version)
    for name, value in fields.items():
        setattr(own, name, value)
    own.save(update_fields=["state", "answer", "earlier", "submitted_at", "seconds", "shown", *fields])
    decide(task)
    answered.send(Assignment, assignment=own)
    return own


def decide(task: Task) -> None:
    """Decide a locked task if every slot has its answer, or decide it again."""
    if task.state not in (TaskState.FULL, TaskState.DONE):
        return
    answers = _votes(task=task.pk)
    if len(answers) < task.slots:
        return
    if task.state == TaskState.DONE:
        close(task.on_same_item())
    task.state, task.closed_at = TaskState.DONE, timezone.now()
    task.save(update_fields=["state", "closed_at"])
    _deciders[task.stage](task, [answer for answer in answers if answer])


@prepared
def _votes(*, task: int) -> QuerySet[Assignment, Answer | None]:
    return Assignment.objects.votes().filter(task=task).order_by("slot").values_list("answer", flat=True)


def taken_up(task: Task) -> bool:
    """Whether someone holds, or has answered, what followed from this task."""
    if task.state != TaskState.DONE:
        return not task.is_open and not task.is_check
    in_hand = Q(state=State.SUBMITTED) | Q(state=State.LEASED, expires_at__gt=timezone.now())
    return Assignment.objects.filter(in_hand, task__in=following(task)).exists()


def following(task: Task) -> QuerySet[Task]:
    later = Task.objects.filter(post=task.post_id, pk__gt=task.pk).exclude(state=TaskState.CHECK)
    return later.filter(mention=task.mention_id) if task.mention_id else later
