"""Turning decided items into check questions."""

import random
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.crowd import check_suggestions
from annotator.crowd.models import Check, CheckQuerySet, Rule
from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.workflow.mentions import current_spans
from annotator.workflow.models import Assignment, Link, Reason, TaskState
from annotator.workflow.new_tasks import check_task, save_check_task
from annotator.workflow.stages import Stage
from modelserver.text.spans import load_spans

SOURCES = {
    "reviewed": "Decided by a meta-annotator or expert",
    "unanimous": "Every annotator gave the same answer",
    "gold": "Imported as gold",
}
DECIDED_BY = {"reviewed": Post.DecidedBy.REVIEW, "unanimous": Post.DecidedBy.CONSENSUS, "gold": Post.DecidedBy.IMPORT}
LINK_PHASES = {"reviewed": [2, 3], "unanimous": [1], "gold": [Link.IMPORTED]}
# Posts with no place catch those who mark too much. More of them would flatter someone who marks nothing.
SHARE_WITHOUT_A_PLACE = 0.15
# Checks are drawn from this many of the latest decided items.
LATEST_ITEMS = 20_000


def live_checks(project: Project, *stages: str) -> CheckQuerySet:
    return Check.objects.live().filter(task__project=project, task__stage__in=stages, task__state=TaskState.CHECK)


def make_check(post: Post, mention: Mention | None = None, practice: bool = False, note: str = "") -> Check:
    """A question about the post's mentions or, given one of them, about its link."""
    project = post.project
    link = Link.objects.decided().filter(mention=mention).first() if mention else None
    if not post.decided_at or (mention and not link):
        raise Conflict("Only a decided item can be a check question.")
    if link and not link.toponym:
        raise Conflict("An unresolvable mention would reward giving up, so it cannot be a check question.")
    if not mention and post.tasks.filter(reason=Reason.PILOT).exists():
        raise Conflict("Every member can see the answers to a pilot post, so it cannot be a check question.")
    check = Check(task=check_task(post, mention), revision=post.revision, link=link, practice=practice, note=note)
    check.carries = check_suggestions.choose_suggestion(check)
    with transaction.atomic():
        if not lock_posts([post.pk]):
            raise Conflict("The post has been deleted.")
        # A practice item would give away its copy's answer.
        if live_checks(project, check.task.stage).filter(task__post__copy_key=post.copy_key).exists():
            raise Conflict("This post, or a copy of it, is a check question already.")
        save_check_task(check.task)
        check.save()
        Rule.objects.get_or_create(project=project)
    Project.objects.filter(pk=project.pk).update(has_checks=True)
    return check


def make_checks(project: Project, stage: str, sources: list[str], count: int, practice: int = 0) -> list[Check]:
    """Up to `count` hidden checks and `practice` practice items, drawn at random from these of SOURCES."""
    made: list[Check] = []
    items = _draw_links(project, sources) if stage == Stage.LINK1 else _draw_posts(project, sources)
    for post, mention in items:
        if len(made) == count + practice:
            break
        practice_made = sum(check.practice for check in made)
        has_all_hidden = len(made) - practice_made == count
        # Every third one is for practice, so that even a few decided items give both kinds.
        is_practice = practice_made < practice and (len(made) % 3 == 2 or has_all_hidden)
        try:
            made.append(make_check(post, mention, is_practice))
        except Conflict:
            continue
    return made


def _draw_links(project: Project, sources: list[str]) -> Iterator[tuple[Post, Mention | None]]:
    phases = [phase for source in sources for phase in LINK_PHASES[source]]
    links = Link.objects.decided().filter(mention__post__project=project, toponym__isnull=False, phase__in=phases)
    for link_id in _shuffled_ids(links):
        mention = Mention.objects.select_related("post__event", "post__project").get(links=link_id)
        yield mention.post, mention


def _draw_posts(project: Project, sources: list[str]) -> Iterator[tuple[Post, Mention | None]]:
    posts = project.posts.filter(decided_at__isnull=False, decided_by__in=[DECIDED_BY[source] for source in sources])
    has_place = Exists(Mention.objects.current().filter(post=OuterRef("pk")))
    with_place = _shuffled_ids(posts.filter(has_place))
    without_place = _shuffled_ids(posts.filter(~has_place))
    while with_place:
        if without_place and random.random() < SHARE_WITHOUT_A_PLACE:
            post = project.posts.get(pk=without_place.pop())
        else:
            post = project.posts.get(pk=with_place.pop())
        if post.decided_by != Post.DecidedBy.CONSENSUS or _is_unanimous(post):
            yield post, None


def _shuffled_ids(items: QuerySet[Any]) -> list[int]:
    ids = list(items.order_by("-pk").values_list("pk", flat=True)[:LATEST_ITEMS])
    random.shuffle(ids)
    return ids


def _is_unanimous(post: Post) -> bool:
    mentions = current_spans(post.mentions.all())
    votes = Assignment.objects.votes().filter(task__post=post, task__stage=Stage.LABEL)
    annotations = [load_spans(answer["spans"]) for answer in votes.values_list("answer", flat=True) if answer]
    return len(annotations) > 1 and all(spans == mentions for spans in annotations)
