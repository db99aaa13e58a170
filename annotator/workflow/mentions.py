"""Changing a post's mentions. The caller holds the post's lock."""

from collections.abc import Iterable

from django.utils import timezone

from annotator.posts.models import Mention, Post
from annotator.workflow.models import Link, Task
from annotator.workflow.new_tasks import new_task
from annotator.workflow.stages import Stage
from annotator.workflow.transitions import withdraw_open
from modelserver.text.names import MAX_KEY_LENGTH, mention_key, stem
from modelserver.text.spans import Span


def all_mentions(post: Post) -> list[Mention]:
    """Retired ones too, oldest first."""
    return list(Mention.objects.filter(post=post.pk).order_by("pk"))


def current_spans(mentions: Iterable[Mention]) -> list[Span]:
    return sorted(mention.span for mention in mentions if mention.retired_at is None)


def new_mention(post: Post, span: Span, by: str) -> Mention:
    key = mention_key(post.masked[span.start : span.end])
    return Mention(
        post=post,
        event_id=post.event_id,
        start=span.start,
        end=span.end,
        type=span.type,
        key=key,
        stem=stem(key)[:MAX_KEY_LENGTH],
        made_by=by,
    )


def set_mentions(post: Post, mentions: list[Mention], spans: Iterable[Span], by: str) -> list[Mention]:
    """Make `spans` the post's mentions, and save the post. `mentions` are all that it has had.

    A mention that stays keeps its link, and a new one is queued for linking. One that an earlier decision dropped comes
    back with its tasks. Those are returned, and the caller settles them.
    """
    wanted = set(spans)
    current = {}
    dropped = {}
    for mention in mentions:
        if mention.retired_at is None:
            current[mention.span] = mention
        elif Mention.CORRECTION not in (mention.retired_by, by):
            dropped[mention.span] = mention

    unwanted = [mention for span, mention in current.items() if span not in wanted]
    missing = sorted(wanted - current.keys())
    restored = [dropped[span] for span in missing if span in dropped]
    _retire(unwanted, by)
    _restore(restored)
    _add(post, [span for span in missing if span not in dropped], by)

    if missing or unwanted:
        post.revision += 1
    post.save(update_fields=["revision", "decided_at", "decided_by"])
    return restored


def undecide_post(post: Post) -> None:
    """Its mentions stay, out of the link queues, releases and training, until it is decided again."""
    if post.decided_at:
        post.decided_at = None
        post.decided_by = ""
        post.save(update_fields=["decided_at", "decided_by"])


def _add(post: Post, spans: list[Span], by: str) -> None:
    if spans:
        added = Mention.objects.bulk_create(new_mention(post, span, by) for span in spans)
        Task.objects.bulk_create(new_task(post.project, Stage.LINK1, post, mention) for mention in added)


def _retire(mentions: list[Mention], by: str) -> None:
    if mentions:
        now = timezone.now()
        Mention.objects.filter(pk__in=[mention.pk for mention in mentions]).update(retired_at=now, retired_by=by)
        Link.objects.current().filter(mention__in=mentions).update(retired_at=now)
        withdraw_open(Task.objects.filter(mention__in=mentions))


def _restore(mentions: list[Mention]) -> None:
    for mention in mentions:
        # An imported link has no answers from which it could be worked out again.
        mention.links.filter(phase=Link.IMPORTED, retired_at=mention.retired_at).update(retired_at=None)
        mention.retired_at = None
        mention.retired_by = ""
        mention.save(update_fields=["retired_at", "retired_by"])
