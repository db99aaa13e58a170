"""Spans as one tag a token, and back."""

from collections.abc import Iterable, Sequence

from modelserver.text.spans import Span
from modelserver.text.tokens import Token, split_at, tokenize


def tokens_for(text: str, spans: Iterable[Span]) -> list[Token]:
    """The text's tokens, split wherever one of the spans starts or ends inside one."""
    return split_at(tokenize(text), (border for span in spans for border in span[:2]))


def to_bio(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    """A token belongs to the span that it overlaps."""
    tags = ["O"] * len(tokens)
    for span in spans:
        prefix = "B-"
        for index, (start, end) in enumerate(tokens):
            if start < span.end and span.start < end:
                tags[index], prefix = prefix + span.type, "I-"
    return tags


def to_bilou(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    tags = to_bio(tokens, spans)
    closing = {"B": "U", "I": "L", "O": "O"}
    return [
        tag if following.startswith("I-") else closing[tag[0]] + tag[1:]
        for tag, following in zip(tags, [*tags[1:], "O"], strict=False)
    ]


def from_tags(tokens: Sequence[Token], tags: Sequence[str]) -> list[Span]:
    """Read BIO or BILOU. As in conlleval, an `I-` that continues nothing starts a span."""
    spans: list[Span] = []
    running = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        prefix, _, code = tag.partition("-")
        if prefix in ("I", "L") and code == running:
            spans[-1] = spans[-1]._replace(end=end)
        elif prefix != "O":
            spans.append(Span(start, end, code))
        running = code if prefix in ("B", "I") else None
    return spans
