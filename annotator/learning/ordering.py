"""The order in which new pool posts are served. Control and dev posts keep their random one."""

import random
from collections.abc import Callable, Iterable, Sequence

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from annotator.learning.examples import CHUNK
from annotator.posts.models import Post, Sample
from annotator.projects.models import Project
from annotator.workflow.models import Task, TaskState
from annotator.workflow.new_tasks import label_rank, set_ranks
from annotator.workflow.stages import Stage
from modelserver.progress import Progress
from modelserver.tagging.active_learning import UNCERTAINTIES, most_informative
from modelserver.tagging.tagger import Example, Guess

PICKED = 60
CONSIDERED = 1000
Guesser = Callable[[Sequence[Post]], Iterable[tuple[Post, Example, list[Guess]]]]


def put_first(project: Project, guess: Guesser) -> list[int]:
    """Move the most informative of the last picks and a random part of the rest to the front. Returns their posts."""
    tasks, start = _new(project).order_by("rank").select_related("post"), random.random()
    earlier = list(tasks.filter(rank__lt=0)[:CONSIDERED])
    others = list(tasks.filter(rank__gte=start)[:CONSIDERED])
    others += tasks.filter(rank__gte=0, rank__lt=start)[: CONSIDERED - len(others)]
    task_of = {task.post_id: task for task in earlier + others}
    scored = list(guess([task.post for task in task_of.values()]))
    begun = Task.objects.filter(project=project, stage=Stage.LABEL, state__in=[TaskState.STARTED, TaskState.FULL])
    in_hand = [Example(task.post.masked) for task in begun.select_related("post")[:200]]
    examples, guesses = [example for _, example, _ in scored], [found for _, _, found in scored]
    if settings.UNCERTAINTY not in UNCERTAINTIES:
        raise ValidationError(f"TOPONYMIST_UNCERTAINTY must be {' or '.join(UNCERTAINTIES)}.")
    picks = most_informative(examples, guesses, PICKED, UNCERTAINTIES[settings.UNCERTAINTY], in_hand)
    first = [task_of[scored[index][0].pk] for index in picks]
    ranks = {task: random.random() for task in earlier} | {task: n / PICKED - 1 for n, task in enumerate(first)}
    set_ranks(project, ranks)
    return [task.post_id for task in first]


def reorder(project: Project, progress: Progress) -> None:
    """Follow a change of the project's order."""
    ids = list(_new(project).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        progress(start, len(ids))
        tasks = Task.objects.filter(pk__in=ids[start : start + CHUNK]).select_related("post")
        set_ranks(project, {task: label_rank(project, task.post) for task in tasks})


def _new(project: Project) -> QuerySet[Task]:
    return Task.objects.filter(project=project, stage=Stage.LABEL, state=TaskState.NEW, sample=Sample.POOL, reason="")
