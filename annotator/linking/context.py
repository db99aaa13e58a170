"""What a person may read to place a mention: the post's links, its thread and its hashtags."""

import regex
from django.db.models import Q, QuerySet

from annotator.posts.models import Post
from modelserver.tokens import LINK

_HASHTAG = regex.compile(rf"{LINK}(*SKIP)(*FAIL)|#\w*\p{{L}}\w*")
RELATED = 25


def links(text: str) -> list[str]:
    return regex.findall(LINK, text)


def hashtags(post: Post) -> list[str]:
    return list(dict.fromkeys(_HASHTAG.findall(post.masked)))


def thread(post: Post) -> QuerySet[Post]:
    first = post.thread or post.external_id
    posts = Post.objects.filter(project=post.project_id).exclude(pk=post.pk)
    # Two lookups, and the second repeats the index's condition: as one OR this would read the whole project.
    ids = [
        *posts.filter(external_id=first).values_list("pk", flat=True),
        *posts.filter(~Q(thread=""), thread=first).values_list("pk", flat=True)[:RELATED],
    ]
    return Post.objects.filter(pk__in=ids).order_by("posted_at", "pk")


def with_hashtag(post: Post, hashtag: str) -> list[Post]:
    maybe = Post.objects.filter(event=post.event_id, text__icontains=hashtag).exclude(copy_key=post.copy_key)
    exact = (other for other in maybe[: RELATED * 8] if hashtag.lower() in map(str.lower, hashtags(other)))
    return list({other.copy_key: other for other in exact}.values())[:RELATED]
