from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from modelserver.spans import Span


class Consensus(NamedTuple):
    mentions: list[Span]
    disputed: bool


def consensus(annotations: Sequence[Sequence[Span]]) -> Consensus:
    """A span marked by more than half of the annotators becomes a mention.

    The post is disputed where more than half marked a common stretch of text but no span has a majority there.
    """
    half = len(annotations) / 2
    votes = Counter(span for spans in annotations for span in spans)
    mentions = sorted(span for span, count in votes.items() if count > half)
    marked = Counter(offset for span in votes.elements() for offset in range(span.start, span.end))
    settled = {offset for span in mentions for offset in range(span.start, span.end)}
    return Consensus(mentions, disputed=any(n > half and offset not in settled for offset, n in marked.items()))
