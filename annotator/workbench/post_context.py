"""What a person may read to place a mention: the post's links, its thread and its hashtags."""

from typing import NamedTuple

import regex
from django.db.models import Q

from annotator.posts.models import Post
from annotator.projects.models import Member
from modelserver.text.tokens import LINK

_HASHTAG = regex.compile(rf"{LINK}(*SKIP)(*FAIL)|#\w*\p{{L}}\w*")
RELATED = 25
EXCERPT_MARGIN = 280  # on each side of a mention, which keeps a tweet whole


class PostLink(NamedTuple):
    raw: str
    masked: str


def links_for(member: Member, post: Post) -> list[PostLink]:
    """The post's links that this member may follow. A crowd worker gets none that holds an account or a number."""
    links = []
    for match in regex.finditer(LINK, post.text):
        link = PostLink(raw=match[0], masked=post.masked[match.start() : match.end()])
        if member.kind != Member.Kind.CROWD or link.masked == link.raw:
            links.append(link)
    return links


def excerpt(text: str, start: int, end: int) -> dict[str, str]:
    """A stretch of a text, with what stands before and after it."""
    first = max(0, start - EXCERPT_MARGIN)
    last = end + EXCERPT_MARGIN
    return {
        "before": ("…" if first > 0 else "") + text[first:start],
        "text": text[start:end],
        "after": text[end:last] + ("…" if last < len(text) else ""),
    }


def hashtags(post: Post) -> list[str]:
    return list(dict.fromkeys(_HASHTAG.findall(post.masked)))


def thread(post: Post) -> list[Post]:
    """The other posts of its conversation, oldest first."""
    first_id = post.thread or post.external_id
    posts = Post.objects.filter(project=post.project_id).exclude(pk=post.pk)
    # These are two queries, since one with OR would read the whole project.
    opening = posts.filter(external_id=first_id) if post.thread else posts.none()
    # The database uses the index of threads only if the query repeats its condition.
    replies = posts.filter(~Q(thread=""), thread=first_id)[: RELATED + 1]
    return sorted({*opening, *replies}, key=_posting_order)


def _posting_order(post: Post) -> tuple[float, int]:
    return (post.posted_at.timestamp() if post.posted_at else 0, post.pk)


def with_hashtag(post: Post, hashtag: str) -> list[Post]:
    """The event's other posts with this hashtag, one of each text."""
    containing = Post.objects.filter(event=post.event_id, text__icontains=hashtag).exclude(copy_key=post.copy_key)
    by_text = {}
    # More are read than are wanted, since some are copies, and some only have a longer hashtag.
    for other in containing[: RELATED * 8]:
        if any(tag.lower() == hashtag.lower() for tag in hashtags(other)):
            by_text[other.copy_key] = other
    return list(by_text.values())[:RELATED]
