"""Changing a post's mentions. The caller holds the post's lock, in a transaction."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.posts.models import Mention, Post
from annotator.prepared import prepared
from modelserver.names import name_key, stem
from modelserver.spans import Span

# Sent inside the transaction, with `post` and the lists `added` and `retired`, also when both are empty.
mentions_set = Signal()


def lock_posts(ids: Iterable[int]) -> QuerySet[Post]:
    """Every change to a post's tasks, answers or mentions takes this lock first; the order rules out deadlock."""
    return Post.objects.select_for_update(no_key=True, of=["self"]).filter(pk__in=ids).order_by("pk")


@prepared
def mentions_of(*, post: int) -> QuerySet[Mention]:
    return Mention.objects.current().filter(post=post).order_by("start")


def new_mention(post: Post, span: Span, by: str) -> Mention:
    key = name_key(post.masked[span.start : span.end])[:200]
    return Mention(post=post, event_id=post.event_id, key=key, stem=stem(key)[:200], made_by=by, **span._asdict())


def set_mentions(post: Post, spans: Iterable[Span], by: str) -> None:
    """Mentions that stay as they are keep their links."""
    wanted = set(spans)
    current = {mention.span: mention for mention in mentions_of(post=post.pk)}
    retired = [mention for span, mention in current.items() if span not in wanted]
    if retired:
        Mention.objects.filter(pk__in=[m.pk for m in retired]).update(retired_at=timezone.now(), retired_by=by)
    added = Mention.objects.bulk_create(new_mention(post, span, by) for span in sorted(wanted - current.keys()))
    post.revision += bool(added or retired)
    post.save(update_fields=["revision", "decided_at", "decided_by"])
    mentions_set.send(Post, post=post, added=added, retired=retired)


def decide_post(post: Post, spans: Iterable[Span], by: str) -> None:
    post.decided_at, post.decided_by = timezone.now(), by
    set_mentions(post, spans, by)


def undecide_post(post: Post) -> None:
    """Its mentions stay, out of the link queues, releases and training, until it is decided again."""
    post.decided_at, post.decided_by = None, ""
    post.save(update_fields=["decided_at", "decided_by"])
