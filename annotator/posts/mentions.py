"""Changing a post's mentions. The caller holds the post's lock, in a transaction."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.posts.models import Mention, Post
from annotator.prepared import prepared
from modelserver.names import name_key, stem
from modelserver.spans import Span

# Sent inside the transaction, with `post` and the lists `added`, `retired` and `restored`.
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
    """Mentions that stay as they are keep their links. One that an earlier decision dropped comes back with its own."""
    wanted = set(spans)
    current = {}
    dropped = {}
    for mention in post.mentions.order_by("pk"):
        if mention.retired_at is None:
            current[mention.span] = mention
        elif Mention.CORRECTION not in (mention.retired_by, by):
            dropped[mention.span] = mention

    now = timezone.now()
    retired = [mention for span, mention in current.items() if span not in wanted]
    for mention in retired:
        mention.retired_at = now
        mention.retired_by = by
        mention.save(update_fields=["retired_at", "retired_by"])

    missing = sorted(wanted - current.keys())
    restored = [dropped[span] for span in missing if span in dropped]
    Mention.objects.filter(pk__in=[mention.pk for mention in restored]).update(retired_at=None, retired_by="")
    added = Mention.objects.bulk_create(new_mention(post, span, by) for span in missing if span not in dropped)

    if missing or retired:
        post.revision += 1
    post.save(update_fields=["revision", "decided_at", "decided_by"])
    mentions_set.send(Post, post=post, added=added, retired=retired, restored=restored)


def decide_post(post: Post, spans: Iterable[Span], by: str) -> None:
    wanted = sorted(spans)
    was_decided_so = post.decided_at and post.decided_by == by
    if was_decided_so and wanted == [mention.span for mention in mentions_of(post=post.pk)]:
        return
    post.decided_at = timezone.now()
    post.decided_by = by
    set_mentions(post, wanted, by)


def undecide_post(post: Post) -> None:
    """Its mentions stay, out of the link queues, releases and training, until it is decided again."""
    if post.decided_at:
        post.decided_at = None
        post.decided_by = ""
        post.save(update_fields=["decided_at", "decided_by"])
