"""Giving people work: a lease on a numbered slot."""

import random
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.eligibility import open_to, served_by, stranded
from annotator.assignments.models import (
    BLIND_STAGES,
    OPEN,
    PHASES,
    ROLE_FOR,
    Assignment,
    Reason,
    Stage,
    Task,
    TaskState,
)
from annotator.assignments.queue import close, count_slots, move_on
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Sample
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project

State = Assignment.State
# Where no annotator is left for an item, it comes to the meta-annotator at the following stage.
_STAGE_BEFORE: dict[str, str] = {Stage.REVIEW: Stage.LABEL, Stage.LINK2: Stage.LINK1}

# Sent before each new lease, under the member's lock, with `member` and the `task` that they are about to be given.
# A receiver may raise NoWork, or return a lease on a check question to go in its place.
leasing = Signal()


class NoWork(Exception):
    """Its text tells the person why."""


def next_assignment(member: Member, stages: Sequence[str], ahead: int = 0) -> Assignment:
    """The member's oldest lease in these stages, or with `ahead` a later one, taking new leases as needed."""
    if member.paused:
        raise NoWork(_(member.paused))
    while True:
        # A turn of this loop locks one post at most, so two people who ask at once cannot deadlock.
        with transaction.atomic():
            list(Member.objects.select_for_update(no_key=True).filter(pk=member.pk).values_list("pk"))
            held = _held(member, stages)
            if len(held) > ahead:
                if lease := _renewed(held[ahead], member.project):
                    return lease
                continue
            task, is_stranded = next(_offers(member, stages), (None, False))
            if task is None:
                raise NoWork(_why_no_work(member, stages))
            if any(lease for _receiver, lease in leasing.send(Task, member=member, task=task)):
                continue
            lock(task, member.project)
            if is_stranded and task.stage in BLIND_STAGES and task.state in (TaskState.NEW, TaskState.STARTED):
                close(Task.objects.filter(pk=task.pk), TaskState.SEALED)
                task = move_on(task, Reason.STRANDED)
            assignment = take_slot(task, member)
            if assignment and len(held) == ahead:
                return assignment


def lock(task: Task, project: Project) -> None:
    """Take the post's lock, and read afresh what others may have changed meanwhile."""
    post = lock_posts([task.post_id]).select_related("event").get()
    task.state, task.slots = Task.objects.values_list("state", "slots").get(pk=task.pk)
    task.post, task.project, post.project = post, project, project


def take_slot(task: Task, member: Member) -> Assignment | None:
    """Lease a free or expired slot of a locked task, if there is one."""
    if not task.is_open:
        return None
    now = timezone.now()
    others = {} if task.state == TaskState.NEW else {a.member_id: a for a in task.assignments.defer("answer", "shown")}
    own = others.pop(member.pk, None) or Assignment(task=task, member=member)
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


def give_up_leases(member: Member) -> None:
    """For someone who leaves, is paused or serves less than before: their slots are free at once."""
    for lease in member.assignments.filter(state=State.LEASED).select_related("task"):
        with transaction.atomic():
            lock(lease.task, member.project)
            member.assignments.filter(pk=lease.pk, state=State.LEASED).update(state=State.LAPSED, slot=None)
            if lease.task.is_open:
                count_slots(lease.task, lease.task.slots_taken())


def waiting(member: Member, stage: str, most: int = 1000) -> int:
    """About how many items the member could be given at a stage, counting no further than `most`."""
    queues = [tasks for tasks, _stranded in _queues(member, [stage])]
    return min(most, len(_held(member, [stage])) + sum(tasks[:most].count() for tasks in queues))


def _held(member: Member, stages: Sequence[str]) -> list[int]:
    leases = Assignment.objects.filter(member=member, state=State.LEASED, task__stage__in=stages)
    return list(leases.order_by("leased_at").values_list("pk", flat=True))


def _renewed(pk: int, project: Project) -> Assignment | None:
    """None if it had expired, and someone took its slot just now."""
    expires_at = timezone.now() + timedelta(minutes=project.lease_minutes)
    if not Assignment.objects.filter(pk=pk, state=State.LEASED).update(expires_at=expires_at):
        return None
    lease = Assignment.objects.select_related("task__post__event", "task__mention").get(pk=pk)
    lease.task.project = lease.task.post.project = project
    return lease


def _offers(member: Member, stages: Sequence[str]) -> Iterator[tuple[Task, bool]]:
    for tasks, is_stranded in _queues(member, stages):
        yield from ((task, is_stranded) for task in tasks.order_by("rank")[:1])


def _queues(member: Member, stages: Sequence[str]) -> Iterator[tuple[QuerySet[Task], bool]]:
    """What the member may be given, best first, each with whether it is stranded work."""
    project = member.project
    for stage in stages:
        if not member.has_role(ROLE_FOR[stage]):
            continue
        leases = Assignment.objects.filter(state=State.LEASED, expires_at__lte=timezone.now())
        expired = leases.values_list("task", "task__project", "task__stage", "task__state")
        if ids := [pk for pk, *where in expired if where == [project.pk, stage, TaskState.FULL]]:
            yield open_to(member, stage, Task.objects.filter(pk__in=ids)), False
        tasks = open_to(member, stage, Task.objects.filter(project=project, stage=stage))
        yield tasks.filter(state=TaskState.STARTED), False
        for sample in _samples_in_turn(project):
            yield tasks.filter(state=TaskState.NEW, sample=sample), False
    if member.oversees:
        for stage in (stage for stage in stages if stage not in BLIND_STAGES):
            if not member.has_role(ROLE_FOR[stage]):
                yield open_to(member, stage, stranded(project, stage)), True
                yield open_to(member, stage, _abandoned(project, stage)), True
            if stage in _STAGE_BEFORE:
                yield _for_deciding(member, stranded(project, _STAGE_BEFORE[stage])), True


def _abandoned(project: Project, stage: str) -> QuerySet[Task]:
    """Stranded work that someone else stood in for, and then left."""
    leases = Assignment.objects.filter(state=State.LEASED, expires_at__lte=timezone.now(), task__stage=stage)
    stand_ins = leases.filter(task__project=project).select_related("member")
    return Task.objects.filter(pk__in=[a.task_id for a in stand_ins if not a.member.has_role(ROLE_FOR[stage])])


def _for_deciding(member: Member, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Those stranded first-stage tasks that the member may decide at the following stage."""
    tasks = tasks.filter(served_by(member)).exclude(stage__in=PHASES, post__decided_at=None)
    # Someone outside the team, such as a crowd worker, may still be at work on one.
    live = Assignment.objects.filter(state=State.LEASED, expires_at__gt=timezone.now())
    tasks = tasks.exclude(pk__in=live.values("task"))
    if member.project.small_team:
        return tasks
    return tasks.exclude(pk__in=member.assignments.filter(answer__isnull=False).values("task"))


def _samples_in_turn(project: Project) -> list[Sample]:
    """Control and dev posts come first at their share of the time, and also once the pool has run out."""
    share, draw = project.control_share, random.random()
    first = Sample.CONTROL if draw < share else Sample.DEV if draw < 1.5 * share else Sample.POOL
    return sorted([Sample.POOL, Sample.CONTROL, Sample.DEV], key=lambda sample: sample != first)


def _why_no_work(member: Member, stages: Sequence[str]) -> str:
    tasks = Task.objects.filter(project=member.project, stage__in=stages, state__in=OPEN)
    if not tasks.exists():
        if Stage.LABEL not in stages:
            return _("Nothing has reached this stage. More arrives as others finish their part.")
        if member.project.posts.exists():
            return _("Every post has been labelled.")
        return _("This project has no posts yet. An admin can upload some.")
    if not tasks.filter(served_by(member)).exists():
        return _("What is left is in languages or events that you do not serve.")
    for stage in stages:
        if open_to(member, stage, tasks.filter(stage=stage, state=TaskState.FULL)).exists():
            return _("Others are working on all that is left. Whatever they do not finish will come back.")
    return _("You have done your part. What is left needs other people.")
