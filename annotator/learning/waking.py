"""What wakes the learning loop. It all happens after the commit, so that nobody's submit holds a lock for it."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from annotator.jobs.models import Job
from annotator.jobs.services import start
from annotator.learning import registry
from annotator.learning.models import Loop, Version
from annotator.linking.models import Link
from annotator.linking.services import link_made
from annotator.posts.mentions import mentions_set
from annotator.posts.models import Post, Sample
from annotator.posts.signals import import_finished, removing
from annotator.prepared import first, prepared
from annotator.projects.models import MentionType, Project
from annotator.slicing import slices

FEWEST_NEW_LINKS = 10


def _later(project_id: int, is_due: Callable[[], bool] = lambda: True, kind: str = "suggest") -> None:
    def wake() -> None:
        if _waiting(kind=kind, project=project_id) or not is_due():
            return
        if project := Project.objects.filter(pk=project_id).first():
            start(kind, project)

    transaction.on_commit(wake, robust=True)


@prepared
def _waiting(*, kind: str, project: int) -> QuerySet[Job, tuple[int]]:
    return Job.objects.filter(project=project, kind=kind, args={}, state=Job.State.QUEUED).values_list("pk")[:1]


@receiver(import_finished)
def _imported(project: Project, **_: Any) -> None:
    _later(project.pk)


@receiver(removing)
def _removing(project: Project, posts: list[int], **_: Any) -> None:
    forget(project, posts)


def forget(project: Project, post_ids: Collection[int] | None = None) -> None:
    """These posts, or their answers, are going: withdraw what learned from them, and learn from what is left.

    With no posts named, all the project's own versions are withdrawn.
    """
    if post_ids is None:
        project.jobs.filter(kind="train").delete()
        _withdraw(project, list(project.versions.filter(origin="").exclude(state=Version.State.WITHDRAWN)))
        return
    _stop_training(project, _languages_learned(project, post_ids), only_running=True)
    by_project: dict[Project, list[Version]] = {project: registry.versions_that_learned_from(project, post_ids)}
    for copy in registry.copies_that_learned_from(project, post_ids):
        by_project.setdefault(copy.project, []).append(copy)
    for owner, versions in by_project.items():
        if versions:
            _withdraw(owner, versions)


def forget_if_outdated(version: Version, post_ids: list[int]) -> None:
    """For a version that has just been added: a deletion while it was being trained could not withdraw it."""
    if any(Post.objects.filter(pk__in=ids).count() < len(ids) for ids in slices(post_ids)):
        _withdraw(version.project, [version])
        version.refresh_from_db()


def _withdraw(project: Project, versions: list[Version]) -> None:
    _stop_training(project, {version.lang for version in versions if version.kind == Version.Kind.TRANSFORMER})
    registry.withdraw(project, versions)
    Loop.objects.filter(project=project).update(stamp="withdrawn")
    start("suggest", project)


def _languages_learned(project: Project, post_ids: Collection[int]) -> set[str]:
    languages: set[str] = set()
    for some in slices(list(post_ids)):
        posts = project.posts.filter(pk__in=some, sample=Sample.POOL, decided_at__isnull=False)
        languages.update(posts.values_list("lang", flat=True))
    return languages


def _stop_training(project: Project, languages: set[str], only_running: bool = False) -> None:
    """A job that is deleted stops at its next step, and no longer counts as the language's last try."""
    if not languages:
        return
    jobs = project.jobs.filter(kind="train")
    for job in jobs.filter(state=Job.State.RUNNING) if only_running else jobs:
        lang = job.args.get("lang")
        if lang in languages or (lang is None and job.state == Job.State.RUNNING):
            job.delete()


@receiver(mentions_set)
def _decided(post: Post, **_: Any) -> None:
    _later(post.project_id, partial(_enough_is_new, post))


def _enough_is_new(post: Post) -> bool:
    learned_at, step = first(_pace(project=post.project_id)) or (None, 0)
    if not learned_at or (post.decided_at and post.decided_at <= learned_at):  # The latter is a correction.
        return True
    return bool(_decided_since(step, project=post.project_id, since=learned_at))


@prepared
def _pace(*, project: int) -> QuerySet[Loop, tuple[datetime | None, int]]:
    return Loop.objects.filter(pk=project).values_list("learned_at", "step")


@prepared
def _decided_since(nth: int, *, project: int, since: datetime) -> QuerySet[Post, tuple[int]]:
    return Post.objects.filter(project=project, decided_at__gt=since).values_list("pk")[nth - 1 : nth]


@receiver(link_made)
def _linked(link: Link, task: Any, **_: Any) -> None:
    if task.sample == Sample.POOL:
        _later(task.project_id, partial(ranker_is_due, task.project))


def ranker_is_due(project: Project) -> bool:
    links = Link.objects.current().filter(mention__post__project=project, mention__post__sample=Sample.POOL)
    last = registry.history(project, Version.Kind.RANKER).filter(origin="").first()
    if not last or not last.digest:
        return links[FEWEST_NEW_LINKS - 1 :].exists()
    new = links.filter(pk__gt=last.settings["last_link"])
    return not last.held and new[max(FEWEST_NEW_LINKS, last.examples // 5) - 1 :].exists()


@receiver(pre_save, sender=Project)
def _order_changed(instance: Project, **_: Any) -> None:
    if instance.pk and Project.objects.filter(pk=instance.pk).exclude(order=instance.order).exists():
        instance.__dict__["_reorder"] = True


@receiver(post_save, sender=Project)
def _order_saved(instance: Project, **_: Any) -> None:
    if instance.__dict__.pop("_reorder", False):
        _later(instance.pk, kind="reorder")


@receiver([post_save, post_delete], sender=MentionType)
def _types_changed(instance: MentionType, **_: Any) -> None:
    _later(instance.project_id)


@receiver(post_delete, sender=Version)
def _version_deleted(instance: Version, **_: Any) -> None:
    if instance.file:
        registry.delete_file(instance.file)
