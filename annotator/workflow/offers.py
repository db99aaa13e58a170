"""Which task a person is given next, and why there is none."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.posts.models import Sample
from annotator.projects.models import Member, Project
from annotator.workflow.eligibility import first_open_to_annotator, open_to, ready, served_by
from annotator.workflow.leases import held_leases
from annotator.workflow.models import OPEN, Assignment, Task, TaskState
from annotator.workflow.stages import STAGES, Stage, stages_before
from annotator.workflow.stranded import full_with_expired_lease, stranded


class NoWork(Exception):
    """Its text tells the person why."""


class Offer(NamedTuple):
    task: Task
    # No annotator is left for the task, so the person is to decide its item at the next stage.
    is_stranded: bool = False


def next_offer(member: Member, stages: Sequence[str]) -> Offer:
    """The member's own work comes before any that they would stand in for. Raises NoWork."""
    for stage in stages:
        if member.has_role(STAGES[stage].role) and (task := _own_task(member, stage)):
            return Offer(task)
    for stage in stages:
        for tasks in _stand_in_queues(member, stage):
            if task := tasks.order_by("rank").first():
                return Offer(task, is_stranded=task.stage != stage)
    raise NoWork(_why_no_work(member, stages))


def count_waiting(member: Member, stage: str, most: int = 1000) -> int:
    """About how many items the member could be given at a stage, counting no further than `most`."""
    count = len(held_leases(member, [stage]))
    for tasks in chain(_own_queues(member, stage), _stand_in_queues(member, stage)):
        count += tasks[: max(0, most - count)].count()
        if count >= most:
            return most
    return min(count, most)


def _own_task(member: Member, stage: str) -> Task | None:
    """Started items come before new ones, so that items are finished."""
    if task := _first_in_queue(member, stage, TaskState.STARTED):
        return task
    abandoned = full_with_expired_lease(member.project, stage)
    if abandoned and (task := open_to(member, stage, Task.objects.filter(pk__in=abandoned)).order_by("rank").first()):
        return task
    for sample in _samples_in_turn(member.project):
        if task := _first_in_queue(member, stage, TaskState.NEW, sample):
            return task
    return None


def _first_in_queue(member: Member, stage: str, state: str, sample: str | None = None) -> Task | None:
    queue = {"project_id": member.project_id, "stage": stage, "state": state}
    if sample:
        queue["sample"] = sample
    if STAGES[stage].blind:
        return first_open_to_annotator(member, queue)
    return open_to(member, stage, Task.objects.filter(**queue)).order_by("rank").first()


def _own_queues(member: Member, stage: str) -> Iterator[QuerySet[Task]]:
    if member.has_role(STAGES[stage].role):
        with_free_slot = Task.objects.filter(
            project=member.project_id, stage=stage, state__in=[TaskState.NEW, TaskState.STARTED]
        )
        yield open_to(member, stage, with_free_slot)
        yield open_to(member, stage, Task.objects.filter(pk__in=full_with_expired_lease(member.project, stage)))


def _stand_in_queues(member: Member, stage: str) -> Iterator[QuerySet[Task]]:
    """Meta-annotators and admins get what nobody else is left for, at this stage or at the blind one before it."""
    if not member.oversees or STAGES[stage].blind:
        return
    if not member.has_role(STAGES[stage].role):
        yield open_to(member, stage, stranded(member.project, stage))
    stage_before = stages_before(stage)[-1]
    if STAGES[stage_before].blind:
        yield _stranded_to_decide(member, stage_before)


def _stranded_to_decide(member: Member, blind_stage: str) -> QuerySet[Task]:
    tasks = ready(stranded(member.project, blind_stage), blind_stage).filter(served_by(member))
    # Someone outside the team, such as a crowd worker, may still be at work on one.
    live_leases = Assignment.objects.filter(state=Assignment.State.LEASED, expires_at__gt=timezone.now())
    tasks = tasks.exclude(pk__in=live_leases.values("task"))
    if member.project.small_team:
        return tasks
    return tasks.exclude(pk__in=member.assignments.filter(answer__isnull=False).values("task"))


def _samples_in_turn(project: Project) -> list[Sample]:
    """Control and dev posts come first at their share of the time. There are half as many dev posts."""
    draw = random.random()
    if draw < project.control_share:
        return [Sample.CONTROL, Sample.POOL, Sample.DEV]
    if draw < 1.5 * project.control_share:
        return [Sample.DEV, Sample.POOL, Sample.CONTROL]
    return [Sample.POOL, Sample.CONTROL, Sample.DEV]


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
