"""Which types two people confuse with each other."""

from collections.abc import Iterator, Sequence

from modelserver.text.spans import Span


def confusions(first: Sequence[Span], second: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """The two types, in alphabetical order, wherever two people's spans overlap.

    A span that overlaps none of the other person's is paired with "".
    """
    for span in first:
        for other in second:
            if span.overlaps(other):
                yield min(span.type, other.type), max(span.type, other.type)
    for own, others in ((first, second), (second, first)):
        for span in own:
            if not any(map(span.overlaps, others)):
                yield "", span.type
