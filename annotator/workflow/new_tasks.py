"""Making tasks, and choosing their place in the queue."""

import random
import time
from typing import Any

from django.db import transaction

from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post, Sample
from annotator.projects.models import Project
from annotator.workflow.models import Task, TaskState
from annotator.workflow.stages import STAGES, Stage


def new_task(project: Project, stage: str, post: Post, mention: Mention | None = None, **fields: Any) -> Task:
    """An unsaved task, so that many can be stored at once."""
    if stage != Stage.LABEL and post.sample == Sample.POOL:
        # Later stages go in order of arrival, which keeps a post's mentions together.
        rank = time.time()
    else:
        rank = label_rank(project, post)
    defaults = {"slots": STAGES[stage].slots or project.annotators, "rank": rank}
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


def check_task(post: Post, mention: Mention | None) -> Task:
    """An unsaved task through which a decided item is put as a check question. It has no slots, and decides nothing."""
    stage = Stage.LINK1 if mention else Stage.LABEL
    return new_task(post.project, stage, post, mention, state=TaskState.CHECK, slots=0, round=0)


def save_check_task(task: Task) -> None:
    """The caller holds the post's lock."""
    assert task.is_check
    task.save()


def label_rank(project: Project, post: Post) -> float:
    """Lower ranks are served first. Those below zero are left to active learning."""
    if project.order != Project.Order.OLDEST or post.sample != Sample.POOL:
        return random.random()
    posted = post.posted_at.timestamp() if post.posted_at else time.time()
    return max(0.0, posted)


@transaction.atomic
def set_ranks(project: Project, ranks: dict[Task, float]) -> None:
    """Reorder new tasks. This does nothing if the project's order has changed again, or to a task taken meanwhile."""
    lock_posts([task.post_id for task in ranks])
    if not Project.objects.filter(pk=project.pk, order=project.order).exists():
        return
    for task, rank in ranks.items():
        task.rank = rank
    Task.objects.filter(state=TaskState.NEW, reason="").bulk_update(list(ranks), ["rank"])
