"""What wakes the learning loop. It all happens after the commit, so that nobody's submit holds a lock for it."""

from collections.abc import Collection
from functools import partial

from django.db import transaction
from django.db.models import F

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.learning import registry
from annotator.learning.models import Loop, ModelKind, Version
from annotator.posts.models import Post, Sample
from annotator.projects.models import Project
from annotator.workflow.models import Link, Task
from modelserver.slicing import slices

FEWEST_NEW_LINKS = 10
LARGEST_STEP = 1000


def after_decisions(tasks: list[Task]) -> None:
    """Wake the learning loop if these tasks, which a submit has just closed, bring it enough that is new."""
    transaction.on_commit(partial(_wake_if_due, tasks), robust=True)


def _wake_if_due(tasks: list[Task]) -> None:
    project = tasks[0].project
    if any(task.corrected for task in tasks):
        is_due = True
    elif tasks[0].mention_id is None:
        is_due = tasks[0].post.decided_at is not None and _has_enough_new_posts(project)
    else:
        teaches = any(task.sample == Sample.POOL for task in tasks)
        is_due = teaches and not _is_queued(project) and ranker_is_due(project)
    if is_due:
        start("suggest", project)


def _has_enough_new_posts(project: Project) -> bool:
    """Whether the loop's step of posts has been decided since it last learned. This follows every deciding submit."""
    new_posts = Post.objects.filter(project=project.pk, decided_at__gt=F("project__loop__learned_at"))
    # Each row brings the step along, which saves a query. There is no row if the loop has never learned.
    steps = list(new_posts.values_list("project__loop__step", flat=True)[:LARGEST_STEP])
    return not steps or len(steps) >= min(steps[0], LARGEST_STEP)


def _is_queued(project: Project) -> bool:
    return Job.objects.filter(project=project.pk, kind="suggest", args={}, state=Job.State.QUEUED).exists()


def forget(project: Project, post_ids: Collection[int]) -> None:
    """These posts, or their answers, are going: withdraw what learned from them, and learn from what is left."""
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
    _stop_training(project, {version.lang for version in versions if version.kind == ModelKind.TRANSFORMER})
    registry.withdraw(project, versions)
    Loop.objects.filter(project=project).update(stamp="withdrawn")
    start("suggest", project)


def _languages_learned(project: Project, post_ids: Collection[int]) -> set[str]:
    languages: set[str] = set()
    for batch in slices(post_ids):
        posts = project.posts.filter(pk__in=batch, sample=Sample.POOL, decided_at__isnull=False)
        languages.update(posts.values_list("lang", flat=True))
    return languages


def _stop_training(project: Project, languages: set[str], only_running: bool = False) -> None:
    """A job that is deleted stops at its next step, and no longer counts as the language's last try."""
    if not languages:
        return
    jobs = project.jobs.filter(kind="train")
    if only_running:
        jobs = jobs.filter(state=Job.State.RUNNING)
    for job in jobs:
        lang = job.args.get("lang")
        if lang in languages or (lang is None and job.state == Job.State.RUNNING):
            job.delete()


def ranker_is_due(project: Project) -> bool:
    links = Link.objects.current().filter(mention__post__project=project, mention__post__sample=Sample.POOL)
    last = registry.history(project, ModelKind.RANKER).filter(origin="").first()
    if not last or not last.digest:
        return links[FEWEST_NEW_LINKS - 1 :].exists()
    if last.held:
        return False
    # A fifth more than the last ranker learned from.
    needed = max(FEWEST_NEW_LINKS, last.examples // 5)
    return links.filter(pk__gt=last.settings["last_link"])[needed - 1 :].exists()
