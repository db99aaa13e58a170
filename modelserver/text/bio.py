"""Spans as one tag a token, and back."""

from collections.abc import Iterable, Sequence

from modelserver.text.spans import Span
from modelserver.text.tokens import Token, split_at, tokenize

# What a BIO prefix becomes in BILOU, on the last token of a span.
_LAST_TOKEN_PREFIX = {"B": "U", "I": "L", "O": "O"}


def tokens_for(text: str, spans: Iterable[Span]) -> list[Token]:
    """The text's tokens, split wherever one of the spans starts or ends inside one."""
    borders = []
    for span in spans:
        borders += [span.start, span.end]
    return split_at(tokenize(text), borders)


def to_bio(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    """A token belongs to the span that it overlaps."""
    tags = ["O"] * len(tokens)
    for span in spans:
        prefix = "B-"
        for index, (start, end) in enumerate(tokens):
            if start < span.end and span.start < end:
                tags[index] = prefix + span.type
                prefix = "I-"
    return tags


def to_bilou(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    tags = to_bio(tokens, spans)
    for index, tag in enumerate(tags):
        span_continues = index + 1 < len(tags) and tags[index + 1].startswith("I-")
        if not span_continues:
            tags[index] = _LAST_TOKEN_PREFIX[tag[0]] + tag[1:]
    return tags


def from_tags(tokens: Sequence[Token], tags: Sequence[str]) -> list[Span]:
    """Read BIO or BILOU. As in conlleval, an `I-` that continues nothing starts a span."""
    spans: list[Span] = []
    open_type = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        prefix, _, code = tag.partition("-")
        if prefix in ("I", "L") and code == open_type:
            spans[-1] = spans[-1]._replace(end=end)
        elif prefix != "O":
            spans.append(Span(start, end, code))
        open_type = code if prefix in ("B", "I") else None
    return spans
