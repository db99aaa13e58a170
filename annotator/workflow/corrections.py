"""Corrections that linkers make to a post's mentions, and how they outlast a new decision on the post."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import F, Max

from annotator.posts.models import Mention, Post
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from modelserver.text.spans import Span


def with_corrections(spans: Iterable[Span], mentions: Sequence[Mention], since: datetime | None = None) -> list[Span]:
    """The spans as the corrections made after `since` leave them. `mentions` are the post's, retired ones too."""
    current = set()
    added = set()
    removed = set()
    for mention in mentions:
        if mention.retired_at is None:
            current.add(mention.span)
            if mention.made_by == Mention.CORRECTION and _is_after(mention.created_at, since):
                added.add(mention.span)
        elif mention.retired_by == Mention.CORRECTION and _is_after(mention.retired_at, since):
            removed.add(mention.span)

    kept = set(added)
    for span in spans:
        was_corrected = any(span.overlaps(other) for other in added | removed)
        if span in current or not was_corrected:
            kept.add(span)
    return sorted(kept)


def has_doubtful_correction(post: Post, mentions: Sequence[Mention]) -> bool:
    """Whether a correction rests on an answer that was set aside, and nobody has reviewed the post since."""
    if not any(Mention.CORRECTION in (mention.made_by, mention.retired_by) for mention in mentions):
        return False
    # An answer that was set aside before its task closed had no part in the correction.
    corrections = Assignment.objects.filter(
        task__post=post, task__corrected=True, set_aside_at__gt=F("task__closed_at")
    )
    set_aside_at = corrections.aggregate(latest=Max("set_aside_at"))["latest"]
    if set_aside_at is None:
        return False
    reviews = Assignment.objects.votes().filter(task__post=post, task__stage=Stage.REVIEW)
    return not reviews.filter(submitted_at__gt=set_aside_at).exists()


def _is_after(moment: datetime, since: datetime | None) -> bool:
    return since is None or moment > since
