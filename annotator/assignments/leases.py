"""Giving people work: a lease on a numbered slot."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.models import BLIND_STAGES, Assignment, Reason, Task, TaskState
from annotator.assignments.offers import next_task, on_offer, why_no_work
from annotator.assignments.queue import count_slots
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Post
from annotator.prepared import first, prepared
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project
from annotator.workflow import transitions
from annotator.workflow.history import current_tasks

State = Assignment.State
_DELETED = (TaskState.WITHDRAWN, 0, "", False, False)

# Sent before each new lease, under the member's lock, with `member` and the `task` that they are about to be given.
# A receiver may raise NoWork, or return a lease on a check question to go in its place.
leasing = Signal()


class NoWork(Exception):
    """Its text tells the person why."""


def next_assignment(
    member: Member, stages: Sequence[str], ahead: int = 0, shown: Callable[[Task], dict[str, Any]] = lambda task: {}
) -> Assignment:
    """The member's oldest lease in these stages, or with `ahead` a later one, taking new leases as needed.

    `shown` gives what a new lease notes as put before them, which saves writing it a second time.
    """
    if member.paused:
        raise NoWork(_(member.paused))
    while True:
        # A turn of this loop locks one post at most, so two people who ask at once cannot deadlock.
        with transaction.atomic():
            _lock_member(member=member.pk)
            held = _held(member=member.pk, stages=list(stages))
            if len(held) > ahead:
                if lease := _renewed(held[ahead], member.project):
                    return lease
                continue
            task, is_stranded = next_task(member, stages)
            if task is None:
                raise NoWork(why_no_work(member, stages))
            if any(lease for _receiver, lease in leasing.send(Task, member=member, task=task)):
                continue
            lock(task, member.project)
            if is_stranded and task.stage in BLIND_STAGES:
                following = _pass_on_stranded(task)
                if following is None:
                    continue
                task = following
            assignment = take_slot(task, member, shown(task))
            if assignment and len(held) == ahead:
                return assignment


def _pass_on_stranded(task: Task) -> Task | None:
    """The next stage of a locked task that nobody is left for. None if someone has taken it just now."""
    live_leases = task.assignments.filter(state=State.LEASED, expires_at__gt=timezone.now())
    if not task.is_open or live_leases.exists():
        return None
    tasks = current_tasks(task.post, task.mention_id)
    return transitions.pass_on(tasks[0], tasks, Reason.STRANDED)


def lock(task: Task, project: Project) -> bool:
    """Take the post's lock, and read afresh what others may have changed meanwhile. False if the post was deleted."""
    for post in _lock_post(post=task.post_id):
        task.post, post.project = post, project
    stored = first(_standing(task=task.pk))
    task.state, task.slots, task.reason, task.decided_before, task.corrected = stored or _DELETED
    task.project = project
    return stored is not None


def take_slot(task: Task, member: Member, shown: dict[str, Any] | None = None) -> Assignment | None:
    """Lease a free or expired slot of a locked task, if there is one."""
    if not task.is_open:
        return None
    now = timezone.now()
    others = {} if task.state == TaskState.NEW else {it.member_id: it for it in assignments_of(task=task.pk)}
    own = others.pop(member.pk, None) or Assignment(member=member, shown=shown or {})
    own.task = task
    if own.slot is not None:
        return own
    taken = {other.slot for other in others.values()} - {None}
    own.slot = next((slot for slot in range(task.slots) if slot not in taken), None)
    if own.slot is None:
        expired = task.assignments.filter(state=State.LEASED, expires_at__lte=now)
        oldest = expired.order_by("expires_at").first()
        if oldest is None or not expired.filter(pk=oldest.pk).update(state=State.LAPSED, slot=None):
            return None
        own.slot = oldest.slot
    own.state, own.leased_at = State.LEASED, now
    own.expires_at = now + timedelta(minutes=task.project.lease_minutes)
    own.save()
    count_slots(task, len(taken | {own.slot}))
    return own


@transaction.atomic
def skip(assignment: Assignment, reason: str = "") -> None:
    task = assignment.task
    lock(task, assignment.member.project)
    unanswered = Assignment.objects.filter(pk=assignment.pk, answer__isnull=True)
    if not unanswered.update(state=State.SKIPPED, slot=None, skip_reason=reason):
        raise Conflict(_("You have answered this already. Change your answer instead."))
    if task.is_open:
        count_slots(task, task.slots_taken())


def give_up_leases(member: Member, which: Q | None = None) -> None:
    """For someone who leaves, is paused or serves less than before: their slots are free at once."""
    for lease in member.assignments.filter(which or Q(), state=State.LEASED).select_related("task"):
        with transaction.atomic():
            lock(lease.task, member.project)
            member.assignments.filter(pk=lease.pk, state=State.LEASED).update(state=State.LAPSED, slot=None)
            if lease.task.is_open:
                count_slots(lease.task, lease.task.slots_taken())


def waiting(member: Member, stage: str, most: int = 1000) -> int:
    """About how many items the member could be given at a stage, counting no further than `most`."""
    return min(most, len(_held(member=member.pk, stages=[stage])) + on_offer(member, stage, most))


@prepared
def assignments_of(*, task: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(task=task)


@prepared
def _lock_member(*, member: int) -> QuerySet[Member, tuple[int]]:
    return Member.objects.select_for_update(no_key=True).filter(pk=member).values_list("pk")


@prepared
def _lock_post(*, post: int) -> QuerySet[Post]:
    return lock_posts([post]).select_related("event")


@prepared
def _standing(*, task: int) -> QuerySet[Task, tuple[str, int, str, bool, bool]]:
    return Task.objects.filter(pk=task).values_list("state", "slots", "reason", "decided_before", "corrected")


@prepared
def _held(*, member: int, stages: list[str]) -> QuerySet[Assignment, int]:
    leases = Assignment.objects.filter(member=member, state=State.LEASED, task__stage__in=stages)
    return leases.order_by("leased_at").values_list("pk", flat=True)


def _renewed(pk: int, project: Project) -> Assignment | None:
    """None if it had expired, and someone took its slot just now."""
    expires_at = timezone.now() + timedelta(minutes=project.lease_minutes)
    if not Assignment.objects.filter(pk=pk, state=State.LEASED).update(expires_at=expires_at):
        return None
    lease = Assignment.objects.select_related("task__post__event", "task__mention").get(pk=pk)
    lease.task.project = lease.task.post.project = project
    return lease
