"""How well spans match the gold."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import regex

from modelserver.text.spans import Span

Posts = Sequence[Collection[Span]]
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")


class Score(NamedTuple):
    right: int
    found: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.wanted if self.wanted else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.wanted) if self.right else 0.0


def span_score(gold: Posts, found: Posts, typed: bool = True) -> Score:
    """Exact spans, counted over all the posts together."""
    wanted, given = (
        {(number, *(span if typed else span[:2])) for number, spans in enumerate(posts) for span in spans}
        for posts in (gold, found)
    )
    return Score(len(wanted & given), len(given), len(wanted))


def scores_by_type(gold: Posts, found: Posts) -> dict[str, Score]:
    def only(posts: Posts, code: str) -> Posts:
        return [[span for span in spans if span.type == code] for spans in posts]

    codes = sorted({span.type for spans in (*gold, *found) for span in spans})
    return {code: span_score(only(gold, code), only(found, code)) for code in codes}


def post_f1(texts: Sequence[str], gold: Posts, found: Posts) -> float:
    """IDRISI-R's measure: each post's F1 over its mentions' words, averaged. An empty post left empty scores 1."""
    total = 0.0
    for text, *both in zip(texts, gold, found, strict=True):
        wanted, given = (_names(text, spans) for spans in both)
        total += Score(len(wanted & given), len(given), len(wanted)).f1 if wanted or given else 1.0
    return total / len(texts) if texts else 0.0


def _names(text: str, spans: Iterable[Span]) -> set[str]:
    return {_PUNCTUATION.sub("", text[start:end].lower()).strip() for start, end, _ in spans}


def summary(texts: Sequence[str], gold: Posts, found: Posts) -> dict[str, float]:
    typed = span_score(gold, found)
    return {
        "precision": typed.precision,
        "recall": typed.recall,
        "f1": typed.f1,
        "untyped_f1": span_score(gold, found, typed=False).f1,
        "post_f1": post_f1(texts, gold, found),
        "posts": len(texts),
        "mentions": typed.wanted,
    }
