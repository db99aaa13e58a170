"""Which task a person is given next, and why there is none."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.eligibility import Reach, open_to, served_by, stranded
from annotator.assignments.models import BLIND_STAGES, OPEN, PHASES, ROLE_FOR, Assignment, Stage, Task, TaskState
from annotator.posts.models import Sample
from annotator.prepared import prepared
from annotator.projects.models import Member, Project

State = Assignment.State
# Where no annotator is left for an item, it comes to the meta-annotator at the following stage.
_STAGE_BEFORE: dict[str, str] = {Stage.REVIEW: Stage.LABEL, Stage.LINK2: Stage.LINK1}


class Queue(NamedTuple):
    """One of those that nearly all work comes from."""

    reach: Reach
    stage: str
    state: str
    sample: str = ""

    def tasks(self, project: int, member: int) -> QuerySet[Task]:
        tasks = Task.objects.filter(project=project, stage=self.stage, state=self.state)
        return self.reach.open_to(member, self.stage, tasks.filter(sample=self.sample) if self.sample else tasks)


def next_task(member: Member, stages: Sequence[str]) -> tuple[Task | None, bool]:
    """With whether it is stranded work."""
    own = {"project": member.project_id, "member": member.pk}
    for queue, is_stranded in _queues(member, stages):
        for task in _head(queue, **own) if isinstance(queue, Queue) else queue.order_by("rank")[:1]:
            return task, is_stranded
    return None, False


def on_offer(member: Member, stage: str, most: int) -> int:
    """Counting no further than `most`."""
    count = 0
    for queue, _stranded in _queues(member, [stage]):
        tasks = queue.tasks(member.project_id, member.pk) if isinstance(queue, Queue) else queue
        count += tasks[: most - count].count()
        if count >= most:
            break
    return count


@prepared
def _head(queue: Queue, *, project: int, member: int) -> QuerySet[Task]:
    return queue.tasks(project, member).order_by("rank")[:1]


@prepared
def _expired(*, now: datetime) -> QuerySet[Assignment, tuple[int, int, str, str]]:
    leases = Assignment.objects.filter(state=State.LEASED, expires_at__lte=now)
    return leases.values_list("task", "task__project", "task__stage", "task__state")


def _queues(member: Member, stages: Sequence[str]) -> Iterator[tuple[Queue | QuerySet[Task], bool]]:
    """What the member may be given, best first, each with whether it is stranded work."""
    project, reach, expired = member.project, Reach.of(member), _expired(now=timezone.now())
    for stage in stages:
        if not member.has_role(ROLE_FOR[stage]):
            continue
        yield Queue(reach, stage, TaskState.STARTED), False
        if ids := [pk for pk, *where in expired if where == [project.pk, stage, TaskState.FULL]]:
            yield open_to(member, stage, Task.objects.filter(pk__in=ids)), False
        for sample in _samples_in_turn(project):
            yield Queue(reach, stage, TaskState.NEW, sample), False
    if member.oversees:
        for stage in (stage for stage in stages if stage not in BLIND_STAGES):
            if not member.has_role(ROLE_FOR[stage]):
                yield open_to(member, stage, stranded(project, stage)), True
            if stage in _STAGE_BEFORE:
                yield _for_deciding(member, stranded(project, _STAGE_BEFORE[stage])), True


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


def why_no_work(member: Member, stages: Sequence[str]) -> str:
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
