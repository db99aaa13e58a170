"""The order in which new pool posts are served. Control and dev posts keep their random one."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from annotator.posts.models import Post, Sample
from annotator.projects.models import Project
from annotator.workflow.models import Task, TaskState
from annotator.workflow.new_tasks import label_rank, set_ranks
from annotator.workflow.stages import Stage
from modelserver.progress import Progress
from modelserver.slicing import slices
from modelserver.tagging.active_learning import UNCERTAINTIES, most_informative
from modelserver.tagging.tagger import Example, Prediction

PICKED = 60
CONSIDERED = 1000
MAX_IN_PROGRESS = 200  # posts that people are working on, whose near copies are not picked
TASKS_PER_STEP = 500


class Predicted(NamedTuple):
    post: Post
    example: Example
    predictions: list[Prediction]


def put_informative_first(project: Project, predict: Callable[[Sequence[Post]], Iterable[Predicted]]) -> list[int]:
    """Move the most informative of the last picks and a random part of the rest to the front. Returns their posts."""
    # A task's rank is random in [0, 1). Picked tasks get negative ranks.
    tasks = _new_tasks(project).order_by("rank").select_related("post")
    last_picks = list(tasks.filter(rank__lt=0)[:CONSIDERED])
    start = random.random()
    sample = list(tasks.filter(rank__gte=start)[:CONSIDERED])
    sample += tasks.filter(rank__gte=0, rank__lt=start)[: CONSIDERED - len(sample)]
    task_of_post = {task.post_id: task for task in last_picks + sample}
    predicted = list(predict([task.post for task in task_of_post.values()]))

    if settings.UNCERTAINTY not in UNCERTAINTIES:
        raise ValidationError(f"TOPONYMIST_UNCERTAINTY must be {' or '.join(UNCERTAINTIES)}.")
    indexes = most_informative(
        [item.example for item in predicted],
        [item.predictions for item in predicted],
        PICKED,
        UNCERTAINTIES[settings.UNCERTAINTY],
        in_progress=_posts_in_progress(project),
    )
    picks = [task_of_post[predicted[index].post.pk] for index in indexes]
    ranks = {task: random.random() for task in last_picks}
    for position, task in enumerate(picks):
        ranks[task] = position / PICKED - 1
    set_ranks(project, ranks)
    return [task.post_id for task in picks]


def reorder(project: Project, progress: Progress) -> None:
    """Follow a change of the project's order."""
    ids = list(_new_tasks(project).order_by("pk").values_list("pk", flat=True))
    for step, batch in enumerate(slices(ids, TASKS_PER_STEP)):
        progress(step * TASKS_PER_STEP, len(ids))
        tasks = Task.objects.filter(pk__in=batch).select_related("post")
        set_ranks(project, {task: label_rank(project, task.post) for task in tasks})


def _new_tasks(project: Project) -> QuerySet[Task]:
    return Task.objects.filter(project=project, stage=Stage.LABEL, state=TaskState.NEW, sample=Sample.POOL, reason="")


def _posts_in_progress(project: Project) -> list[Example]:
    begun = Task.objects.filter(project=project, stage=Stage.LABEL, state__in=[TaskState.STARTED, TaskState.FULL])
    return [Example(task.post.masked) for task in begun.select_related("post")[:MAX_IN_PROGRESS]]
