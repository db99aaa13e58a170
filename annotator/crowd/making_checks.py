"""Turning decided items into check questions."""

import random
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.crowd import check_suggestions
from annotator.crowd.models import Check, CheckQuerySet, Rule
from annotator.crowd.scoring import score
from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.workflow.models import Assignment, Link, Reason, Task, TaskState
from annotator.workflow.new_tasks import check_task, save_check_task
from annotator.workflow.stages import Stage

SOURCES = {
    "reviewed": "Decided by a meta-annotator or expert",
    "unanimous": "Every annotator gave the same answer",
    "gold": "Imported as gold",
}
# Posts with no place catch those who mark too much. More of them would flatter someone who marks nothing.
WITHOUT_A_PLACE = 0.15
LOOKED_AT = 20_000


def live_checks(project: Project, *stages: str) -> CheckQuerySet:
    return Check.objects.live().filter(task__project=project, task__stage__in=stages, task__state=TaskState.CHECK)


def make_check(post: Post, mention: Mention | None = None, practice: bool = False, note: str = "") -> Check:
    """Of the post's mentions or, given one of them, of its link."""
    project, stage = post.project, Stage.LINK1 if mention else Stage.LABEL
    link = Link.objects.decided().filter(mention=mention).first() if mention else None
    if not post.decided_at or (mention and not link):
        raise Conflict("Only a decided item can be a check question.")
    if link and not link.toponym:
        raise Conflict("An unresolvable mention would reward giving up, so it cannot be a check question.")
    if not mention and post.tasks.filter(reason=Reason.PILOT).exists():
        raise Conflict("Every member can see the answers to a pilot post, so it cannot be a check question.")
    check = Check(task=check_task(post, mention), revision=post.revision, link=link, practice=practice, note=note)
    check.carries = check_suggestions.prepare(check)
    with transaction.atomic():
        if not lock_posts([post.pk]):
            raise Conflict("The post has been deleted.")
        # A practice item would give away its copy's answer.
        if live_checks(project, stage).filter(task__post__copy_key=post.copy_key).exists():
            raise Conflict("This post, or a copy of it, is a check question already.")
        save_check_task(check.task)
        check.save()
        Rule.objects.get_or_create(project=project)
    Project.objects.filter(pk=project.pk).update(has_checks=True)
    return check


def make_checks(project: Project, stage: str, sources: list[str], count: int, practice: int = 0) -> list[Check]:
    """Up to `count` hidden checks and `practice` practice items, drawn at random from these of SOURCES."""
    made: list[Check] = []
    for post, mention in _draw(project, stage, sources):
        if len(made) == count + practice:
            break
        # In turn while there are few, so that a small stock still gives both kinds.
        taught = sum(check.practice for check in made)
        as_practice = taught < practice and (len(made) % 3 == 2 or len(made) - taught == count)
        try:
            made.append(make_check(post, mention, as_practice))
        except Conflict:
            continue
    return made


def _draw(project: Project, stage: str, sources: list[str]) -> Iterator[tuple[Post, Mention | None]]:
    if stage == Stage.LINK1:
        phases = {"reviewed": [2, 3], "unanimous": [1], "gold": [Link.IMPORTED]}
        links = Link.objects.decided().filter(mention__post__project=project, toponym__isnull=False)
        for pk in _shuffled(links.filter(phase__in=[phase for name in sources for phase in phases[name]])):
            mention = Mention.objects.select_related("post__event", "post__project").get(links=pk)
            yield mention.post, mention
        return
    by = {"reviewed": Post.DecidedBy.REVIEW, "unanimous": Post.DecidedBy.CONSENSUS, "gold": Post.DecidedBy.IMPORT}
    posts = project.posts.filter(decided_at__isnull=False, decided_by__in=[by[name] for name in sources])
    has_place = Q(Exists(Mention.objects.current().filter(post=OuterRef("pk"))))
    with_place, without = _shuffled(posts.filter(has_place)), _shuffled(posts.filter(~has_place))
    while with_place:
        post = project.posts.get(pk=(without if without and random.random() < WITHOUT_A_PLACE else with_place).pop())
        if post.decided_by != Post.DecidedBy.CONSENSUS or _unanimous(post):
            yield post, None


def _shuffled(items: QuerySet[Any]) -> list[int]:
    ids = list(items.order_by("-pk").values_list("pk", flat=True)[:LOOKED_AT])
    random.shuffle(ids)
    return ids


def _unanimous(post: Post) -> bool:
    right = Check(task=Task(post=post)).answer()
    votes = Assignment.objects.votes().filter(task__post=post, task__stage=Stage.LABEL)
    scores = [score(answer or {}, right) for answer in votes.values_list("answer", flat=True)]
    return len(scores) > 1 and set(scores) == {1}
