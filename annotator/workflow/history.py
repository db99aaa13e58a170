"""The tasks that an item has had. An item is a post or a mention."""

from annotator.assignments.models import Assignment, Reason, Stage, Task, TaskState
from annotator.posts.models import Post


def current_tasks(post: Post, mention_id: int | None = None) -> list[Task]:
    """The item's tasks since it was last started or reopened, oldest first, with their assignments."""
    tasks = Task.objects.filter(post=post, mention=mention_id).exclude(state=TaskState.CHECK)
    tasks = tasks.select_related("mention").prefetch_related("assignments").order_by("pk")
    current: list[Task] = []
    for task in tasks:
        task.post = post
        task.project = post.project
        if starts_afresh(task):
            current = []
        current.append(task)
    return current


def starts_afresh(task: Task) -> bool:
    """Whether the task owes nothing to the item's earlier tasks."""
    return task.stage in (Stage.LABEL, Stage.LINK1) or task.reason == Reason.REOPENED


def votes_on(task: Task) -> list[Assignment]:
    votes = [assignment for assignment in task.assignments.all() if assignment.is_vote]
    return sorted(votes, key=lambda vote: vote.slot or 0)


def last_answered(tasks: list[Task]) -> Task:
    """The task that the item depends on: a later stage's answer stands whatever happens at an earlier one."""
    for task in reversed(tasks):
        if votes_on(task):
            return task
    return tasks[0]


def was_stranded(task: Task, tasks: list[Task]) -> bool:
    """Whether the task was passed to the next stage without all its answers, as nobody was left for it."""
    for later in tasks:
        if later.pk > task.pk and later.reason == Reason.STRANDED and later.state != TaskState.WITHDRAWN:
            return True
    return False
