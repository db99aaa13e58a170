"""Typed parts of a post, `[start, end)` in code points."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from modelserver.text.tokens import tokenize


class Span(NamedTuple):
    start: int
    end: int
    type: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def load_spans(items: Iterable[Mapping[str, Any]]) -> list[Span]:
    return sorted(Span(item["start"], item["end"], item["type"]) for item in items)


def dump_spans(spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [span._asdict() for span in sorted(spans)]


def check_spans(spans: Iterable[Span], text: str, types: Collection[str]) -> None:
    """Raise ValueError, saying which span and why, unless these can be one person's annotation of the text."""
    ordered = sorted(spans)
    for start, end, code in ordered:
        if not 0 <= start < end <= len(text):
            raise ValueError(f"Span {start}–{end} is out of range: start < end must lie within 0–{len(text)}.")
        if not tokenize(text[start:end]):
            raise ValueError(f"Span {start}–{end} holds only white space.")
        if code not in types:
            raise ValueError(f"Span {start}–{end} has the unknown type {code!r}; use one of {', '.join(types)}.")
    for first, second in pairwise(ordered):
        if first.overlaps(second):
            raise ValueError(f"Span {first.start}–{first.end} overlaps span {second.start}–{second.end}.")
