"""The rule that turns a post's annotations into its mentions."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from modelserver.text.spans import Span


class Consensus(NamedTuple):
    mentions: list[Span]
    disputed: bool


def consensus(annotations: Sequence[Sequence[Span]]) -> Consensus:
    """A span marked by more than half of the annotators becomes a mention.

    The post is disputed where more than half marked a common stretch of text but no span has a majority there.
    """
    half = len(annotations) / 2
    span_votes: Counter[Span] = Counter()
    character_votes: Counter[int] = Counter()
    for spans in annotations:
        for span in spans:
            span_votes[span] += 1
            character_votes.update(range(span.start, span.end))

    mentions = sorted(span for span, votes in span_votes.items() if votes > half)
    marked_by_most = {offset for offset, votes in character_votes.items() if votes > half}
    for mention in mentions:
        marked_by_most.difference_update(range(mention.start, mention.end))
    return Consensus(mentions, disputed=bool(marked_by_most))
