from collections.abc import Iterator, Sequence

from modelserver.text.spans import Span


def confusions(first: Sequence[Span], second: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """The two types, in order, wherever two people's spans overlap; "" stands for no span at all."""
    for a in first:
        yield from ((min(a.type, b.type), max(a.type, b.type)) for b in second if a.overlaps(b))
    for own, others in ((first, second), (second, first)):
        yield from (("", span.type) for span in own if not any(map(span.overlaps, others)))
