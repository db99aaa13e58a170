"""Giving people work: a lease on a numbered slot."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project
from annotator.workflow import transitions
from annotator.workflow.items import Item, lock_item_of
from annotator.workflow.models import Assignment, Reason, Task

State = Assignment.State
Shown = dict[str, Any]


def held_leases(member: Member, stages: Sequence[str]) -> list[int]:
    """The ids of the member's leases, oldest first."""
    leases = Assignment.objects.filter(member_id=member.pk, state=State.LEASED)
    held = sorted(leases.values_list("leased_at", "pk", "task__stage"))
    return [lease_id for _leased_at, lease_id, stage in held if stage in stages]


def renew(lease_id: int, project: Project) -> Assignment | None:
    """None if the lease had expired, and someone has just taken its slot."""
    leases = Assignment.objects.filter(pk=lease_id, state=State.LEASED)
    if not leases.update(expires_at=_expiry(project)):
        return None
    lease = leases.select_related("task__post__event", "task__mention").get()
    lease.task.project = project
    lease.task.post.project = project
    return lease


def lease(task: Task, member: Member, shown: Shown) -> Assignment | None:
    """None if someone has just taken the task's last slot."""
    item = lock_item_of(task, member.project)
    if item is None:
        return None
    return take_slot(item, item.tasks[task.pk], member, shown)


def lease_next_stage(stranded: Task, member: Member, shown: Shown) -> Assignment | None:
    """Pass on a task that no annotator is left for, and lease what follows. None if one has just taken it after all."""
    item = lock_item_of(stranded, member.project)
    if item is None:
        return None
    stranded = item.tasks[stranded.pk]
    now = timezone.now()
    if not stranded.is_open or any(held.expires_at > now for held in item.leases_on(stranded)):
        return None
    following = transitions.pass_on(item, stranded, Reason.STRANDED)
    return take_slot(item, following, member, shown)


def lease_check(task: Task, member: Member, shown: Shown) -> Assignment:
    """A check question has no slots, so any number of people can hold it."""
    expires_at = _expiry(member.project)
    return Assignment.objects.create(
        task=task, member=member, shown=shown, leased_at=timezone.now(), expires_at=expires_at
    )


def take_slot(item: Item, task: Task, member: Member, shown: Shown | None = None) -> Assignment | None:
    """Lease a free or expired slot, if the task has one."""
    own = item.assignment_of(member.pk, task)
    if not task.is_open or (own and own.is_set_aside):
        return None
    if own and own.slot is not None:
        return own
    if not item.free_slots(task):
        lapse_expired(item, task, most=1)
    free_slots = item.free_slots(task)
    if not free_slots:
        return None

    if own is None:
        own = Assignment(task=task, member=member)
        item.add_assignment(own)
    if shown is not None:
        own.shown = shown
    own.slot = free_slots[0]
    own.state = State.LEASED
    own.leased_at = timezone.now()
    own.expires_at = _expiry(member.project)
    own.save()
    transitions.mark_open(item, task)
    return own


def lapse_expired(item: Item, task: Task, most: int | None = None) -> None:
    now = timezone.now()
    for held in item.leases_on(task)[:most]:
        # Its holder renews a lease without the post's lock, so the database has the last word on its expiry.
        expired = Assignment.objects.filter(pk=held.pk, expires_at__lte=now)
        if held.expires_at <= now and expired.update(state=State.LAPSED, slot=None):
            held.state = State.LAPSED
            held.slot = None


def note_shown(lease: Assignment, shown: Shown) -> None:
    """Record what the person has before them now, unless they have answered."""
    if not lease.is_lease or shown == lease.shown:
        return
    lease.shown = shown
    # On SQLite, only a transaction has a place in the queue of writers.
    with transaction.atomic(savepoint=False):
        Assignment.objects.filter(pk=lease.pk, answer__isnull=True).update(shown=shown)


@transaction.atomic
def skip(task: Task, member: Member, reason: str = "") -> None:
    item = lock_item_of(task, member.project)
    own = item and item.assignment_of(member.pk, task)
    if not item or not own or own.answer is not None:
        raise Conflict(_("You have answered this already. Change your answer instead."))
    own.state = State.SKIPPED
    own.slot = None
    own.skip_reason = reason
    own.save(update_fields=["state", "slot", "skip_reason"])
    if own.task.is_open:
        transitions.mark_open(item, own.task)


def give_up_leases(member: Member, which: Q | None = None) -> None:
    """For someone who leaves, is paused or serves less than before. Their slots are free at once."""
    for held in member.assignments.filter(which or Q(), state=State.LEASED).select_related("task"):
        with transaction.atomic():
            item = lock_item_of(held.task, member.project)
            own = item and item.assignment_of(member.pk, held.task)
            if item and own and own.is_lease:
                transitions.lapse(own)
                if own.task.is_open:
                    transitions.mark_open(item, own.task)


def _expiry(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)
