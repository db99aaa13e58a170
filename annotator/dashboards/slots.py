"""When the number of annotators a post is changed, the posts that nobody has started follow."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver

from annotator.assignments.models import Stage, Task, TaskState
from annotator.dashboards.batches import WINDOW, windows
from annotator.dashboards.snapshots import has_more_than
from annotator.jobs.models import Job
from annotator.jobs.services import start
from annotator.posts.mentions import lock_posts
from annotator.projects.models import Project
from annotator.slicing import slices


@receiver(pre_save, sender=Project)
def _note_change(instance: Any, **_: Any) -> None:
    stored = Project.objects.filter(pk=instance.pk or 0)
    instance.annotators_changed = stored.exclude(annotators=instance.annotators).exists()


@receiver(post_save, sender=Project)
def _follow_change(instance: Any, **_: Any) -> None:
    if not instance.annotators_changed:
        return
    if has_more_than(instance.posts.all(), WINDOW):
        start("slots", instance)
    else:
        transaction.on_commit(lambda: follow(instance))


def follow(project: Project, job: Job | None = None) -> int:
    count = 0
    for posts in windows(project.posts.all()):
        project.refresh_from_db(fields=["annotators"])
        for ids in slices(list(_behind(project).filter(post__in=posts).values_list("post", flat=True)), 2000):
            with transaction.atomic():
                list(lock_posts(ids).values_list("pk"))
                count += _behind(project).filter(post__in=ids).update(slots=project.annotators)
        if job:
            job.report(0, 0, f"{count:,} posts now take {project.annotators} annotators")
    return count


def _behind(project: Project) -> QuerySet[Task]:
    return Task.objects.filter(stage=Stage.LABEL, state=TaskState.NEW).exclude(slots=project.annotators)
