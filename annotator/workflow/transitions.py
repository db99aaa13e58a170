"""The three things that an item can do at a task: wait there, pass on to the next stage, or end there.

Each takes the item's current tasks, and leaves at most one of them open. The caller holds the post's lock.
A later task that is no longer needed is withdrawn, not deleted. It is opened again, with its skips and its set-aside
answers, if the item comes back to it.
"""

from django.utils import timezone

from annotator.assignments.models import NEXT_STAGE, Assignment, Reason, Stage, Task, TaskState
from annotator.assignments.queue import new_task
from annotator.workflow.history import votes_on


def wait_at(task: Task, tasks: list[Task]) -> None:
    _close_others(task, tasks)
    _open(task)


def end_at(task: Task, tasks: list[Task]) -> None:
    _close_others(task, tasks)
    _finish(task)


def pass_on(task: Task, tasks: list[Task], reason: str) -> Task:
    """Returns the task at the next stage."""
    # A post that needs another look after its review gets a second review.
    stage = NEXT_STAGE.get(task.stage, Stage.REVIEW)
    later = [other for other in tasks if other.pk > task.pk and other.stage == stage]
    if not later:
        end_at(task, tasks)
        following = new_task(task.project, stage, task.post, task.mention, round=task.round, reason=reason)
        following.save()
        return following
    following = max(later, key=lambda other: (other.is_open, other.pk))
    if following.reason != reason:
        following.reason = reason
        following.save(update_fields=["reason"])
    end_at(task, [other for other in tasks if other != following])
    _open(following)
    return following


def withdraw_all(tasks: list[Task]) -> None:
    for task in tasks:
        _close(task, TaskState.WITHDRAWN)


def _close_others(task: Task, tasks: list[Task]) -> None:
    for other in tasks:
        if other.pk > task.pk:
            _close(other, TaskState.WITHDRAWN)
        elif other.pk < task.pk and other.is_open:
            _close(other, TaskState.SEALED)


def _finish(task: Task) -> None:
    was_cut_short = not task.decided_before and len(votes_on(task)) < task.slots
    if task.state != TaskState.WITHDRAWN or votes_on(task):
        _close(task, TaskState.SEALED if was_cut_short else TaskState.DONE)


def _close(task: Task, state: TaskState) -> None:
    if task.state == state:
        return
    task.state = state
    task.closed_at = timezone.now()
    task.decided_before = task.decided_before or state == TaskState.DONE
    task.save(update_fields=["state", "closed_at", "decided_before", "disputes"])
    for assignment in task.assignments.all():
        if assignment.state == Assignment.State.LEASED:
            assignment.state = Assignment.State.LAPSED
            assignment.slot = None
            assignment.save(update_fields=["state", "slot"])


def _open(task: Task) -> None:
    assignments = task.assignments.all()
    taken = sum(assignment.slot is not None for assignment in assignments)
    if taken >= task.slots:
        state = TaskState.FULL
    elif assignments or task.reason == Reason.PILOT:
        state = TaskState.STARTED
    else:
        state = TaskState.NEW
    if task.state != state:
        task.state = state
        task.closed_at = None
        task.save(update_fields=["state", "closed_at"])
