"""What a person may read to place a mention: the post's links, its thread and its hashtags."""

from typing import Any

import regex
from django.db.models import Q, QuerySet

from annotator.posts.models import Post
from annotator.prepared import prepared
from modelserver.tokens import LINK

_HASHTAG = regex.compile(rf"{LINK}(*SKIP)(*FAIL)|#\w*\p{{L}}\w*")
RELATED = 25


def links(text: str) -> list[str]:
    return regex.findall(LINK, text)


def hashtags(post: Post) -> list[str]:
    return list(dict.fromkeys(_HASHTAG.findall(post.masked)))


def thread(post: Post) -> list[Post]:
    which: dict[str, Any] = {"project": post.project_id, "first": post.thread or post.external_id}
    # Two lookups, since as one OR this would read the whole project.
    posts = {it.pk: it for it in (*_opening(**which), *_replies(**which)) if it.pk != post.pk}
    return sorted(posts.values(), key=lambda it: (it.posted_at.timestamp() if it.posted_at else 0, it.pk))


@prepared
def _opening(*, project: int, first: str) -> QuerySet[Post]:
    return Post.objects.filter(project=project, external_id=first)


@prepared
def _replies(*, project: int, first: str) -> QuerySet[Post]:
    """It repeats the index's condition, so that the index is used."""
    return Post.objects.filter(~Q(thread=""), project=project, thread=first)[: RELATED + 1]


def with_hashtag(post: Post, hashtag: str) -> list[Post]:
    maybe = Post.objects.filter(event=post.event_id, text__icontains=hashtag).exclude(copy_key=post.copy_key)
    exact = (other for other in maybe[: RELATED * 8] if hashtag.lower() in map(str.lower, hashtags(other)))
    return list({other.copy_key: other for other in exact}.values())[:RELATED]
