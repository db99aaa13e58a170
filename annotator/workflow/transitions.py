"""What an item can do at a task: wait there, end there, pass on to the next stage, or start again.

Each leaves at most one of the item's tasks open. A later task that is no longer needed is withdrawn, not deleted. It is
opened again, with its skips and its set-aside answers, if the item comes back to it.
"""

import time

from django.db.models import QuerySet
from django.utils import timezone

from annotator.workflow.items import Item
from annotator.workflow.models import OPEN, Assignment, Reason, Task, TaskState
from annotator.workflow.new_tasks import new_task


def wait_at(item: Item, task: Task) -> None:
    _close_others(item, task)
    mark_open(item, task)


def end_at(item: Item, task: Task) -> None:
    _close_others(item, task)
    _finish(item, task)


def pass_on(item: Item, task: Task, reason: str) -> Task:
    """Returns the task at the next stage."""
    stage = task.rules.next_stage
    assert stage, "the last phase decides every mention"
    later = [other for other in item.current_tasks() if other.pk > task.pk and other.stage == stage]
    following = max(later, key=lambda other: (other.is_open, other.pk), default=None)
    _close_others(item, task, but=following)
    _finish(item, task)
    if following is None:
        return add_task(item, stage, reason, task.round)

    if following.reason != reason:
        following.reason = reason
        following.save(update_fields=["reason"])
    mark_open(item, following)
    return following


def start_again(item: Item, stage: str, reason: str, new_round: bool) -> Task:
    """Put a decided item back at a stage. The answers that it has had stay, and can no longer be changed."""
    last_round = max((task.round for task in item.tasks.values()), default=1)
    return add_task(item, stage, reason, last_round + 1 if new_round else last_round)


def add_task(item: Item, stage: str, reason: str = "", round_number: int = 1) -> Task:
    task = new_task(item.post.project, stage, item.post, item.mention, reason=reason, round=round_number)
    task.save()
    item.add_task(task)
    return task


def withdraw(item: Item, task: Task) -> None:
    _close(item, task, TaskState.WITHDRAWN)


def withdraw_open(tasks: QuerySet[Task]) -> None:
    """Withdraw those of the tasks that are open, for many items at once. The caller holds their posts' locks."""
    ids = list(tasks.filter(state__in=OPEN).values_list("pk", flat=True))
    if ids:
        Task.objects.filter(pk__in=ids).update(state=TaskState.WITHDRAWN, closed_at=timezone.now())
        leases = Assignment.objects.filter(task__in=ids, state=Assignment.State.LEASED)
        leases.update(state=Assignment.State.LAPSED, slot=None)


def mark_open(item: Item, task: Task) -> None:
    """Give the task the open state that its slots call for."""
    if not item.free_slots(task):
        state = TaskState.FULL
    elif item.assignments_on(task) or task.reason == Reason.PILOT:
        state = TaskState.STARTED
    else:
        state = TaskState.NEW
    if task.state == state:
        return
    if task.state == TaskState.NEW:
        # Started tasks are served in the order in which they were started.
        task.rank = time.time()
    task.state = state
    task.closed_at = None
    task.save(update_fields=["state", "rank", "closed_at"])


def lapse(lease: Assignment) -> None:
    """End a lease and free its slot. Its holder's answer is still kept if a slot is free when it comes."""
    lease.state = Assignment.State.LAPSED
    lease.slot = None
    lease.save(update_fields=["state", "slot"])


def _close_others(item: Item, task: Task, but: Task | None = None) -> None:
    for other in item.current_tasks():
        if other.pk > task.pk and other != but:
            withdraw(item, other)
        elif other.pk < task.pk and other.is_open:
            _close(item, other, TaskState.SEALED)


def _finish(item: Item, task: Task) -> None:
    was_cut_short = not task.decided_before and len(item.votes_on(task)) < task.slots
    _close(item, task, TaskState.SEALED if was_cut_short else TaskState.DONE)


def _close(item: Item, task: Task, state: TaskState) -> None:
    if task.state == state:
        return
    task.state = state
    task.closed_at = timezone.now()
    if state == TaskState.DONE:
        task.decided_before = True
    task.save(update_fields=["state", "closed_at", "decided_before", "disputes"])
    for lease in item.leases_on(task):
        lapse(lease)
