"""Putting items before people, and taking them away. The caller holds the post's lock."""

import random
import time

from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.assignments.models import OPEN, Assignment, Stage, Task, TaskState
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Project


def label_rank(project: Project, post: Post) -> float:
    """Ranks below zero are left to active learning, which moves the posts that it wants to the front."""
    if project.order == Project.Order.OLDEST and post.sample == Sample.POOL:
        return max(0.0, post.posted_at.timestamp() if post.posted_at else time.time())
    return random.random()


def new_task(project: Project, stage: str, post: Post, mention: Mention | None = None, **fields: object) -> Task:
    """An unsaved task, so that many can be stored at once."""
    slots: dict[str, int] = {Stage.LABEL: project.annotators, Stage.LINK1: 2}
    # Later stages go in order of arrival, which keeps a post's mentions together.
    in_order = stage != Stage.LABEL and post.sample == Sample.POOL
    defaults = {"slots": slots.get(stage, 1), "rank": time.time() if in_order else label_rank(project, post)}
    return Task(
        project=project,
        stage=stage,
        post=post,
        mention=mention,
        event_id=post.event_id,
        lang=post.lang,
        sample=post.sample,
        **defaults | fields,
    )


def open_again(project: Project, stage: str, post: Post, mention: Mention | None, reason: str, new_round: bool) -> Task:
    """Put an item back at a stage. The answers that it has had stay, and can no longer be changed."""
    earlier = Task.objects.filter(post=post, mention=mention)
    close(earlier, TaskState.SEALED)
    last_round = earlier.aggregate(last=Max("round"))["last"] or 1
    task = new_task(project, stage, post, mention, round=last_round + new_round, reason=reason)
    task.save()
    return task


def close(tasks: QuerySet[Task], state: TaskState = TaskState.WITHDRAWN) -> None:
    """End those of the tasks that are open, with their leases."""
    if ids := list(tasks.filter(state__in=OPEN).values_list("pk", flat=True)):
        Task.objects.filter(pk__in=ids).update(state=state, closed_at=timezone.now())
        leases = Assignment.objects.filter(task__in=ids, state=Assignment.State.LEASED)
        leases.update(state=Assignment.State.LAPSED, slot=None)


def count_slots(task: Task, taken: int) -> None:
    """Set an open task's state from how many of its slots are leased or answered."""
    state = TaskState.FULL if taken >= task.slots else TaskState.STARTED
    if state != task.state:
        if task.state == TaskState.NEW:
            task.rank = time.time()
        task.state = state
        task.save(update_fields=["state", "rank"])
