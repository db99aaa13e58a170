"""How well spans match the gold."""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import NamedTuple

import regex

from modelserver.text.spans import Span

Posts = Sequence[Collection[Span]]
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")


class Score(NamedTuple):
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


def span_score(gold: Posts, found: Posts, typed: bool = True) -> Score:
    """Exact spans, counted over all the posts together."""
    return _score(_span_keys(gold, typed), _span_keys(found, typed))


def scores_by_type(gold: Posts, found: Posts) -> dict[str, Score]:
    codes: set[str] = set()
    for spans in (*gold, *found):
        codes.update(span.type for span in spans)
    return {code: span_score(_of_type(gold, code), _of_type(found, code)) for code in sorted(codes)}


def post_f1(texts: Sequence[str], gold: Posts, found: Posts) -> float:
    """IDRISI-R's measure: each post's F1 over its mentions' words, averaged. An empty post left empty scores 1."""
    total = 0.0
    for text, gold_spans, found_spans in zip(texts, gold, found, strict=True):
        if gold_spans or found_spans:
            total += _score(_names(text, gold_spans), _names(text, found_spans)).f1
        else:
            total += 1.0
    return total / len(texts) if texts else 0.0


def summary(texts: Sequence[str], gold: Posts, found: Posts) -> dict[str, float]:
    typed = span_score(gold, found)
    return {
        "precision": typed.precision,
        "recall": typed.recall,
        "f1": typed.f1,
        "untyped_f1": span_score(gold, found, typed=False).f1,
        "post_f1": post_f1(texts, gold, found),
        "posts": len(texts),
        "mentions": typed.gold,
    }


def _score(gold: Set[object], found: Set[object]) -> Score:
    return Score(correct=len(gold & found), predicted=len(found), gold=len(gold))


def _span_keys(posts: Posts, typed: bool) -> set[tuple[int, int, int, str]]:
    keys = set()
    for number, spans in enumerate(posts):
        for start, end, code in spans:
            keys.add((number, start, end, code if typed else ""))
    return keys


def _of_type(posts: Posts, code: str) -> Posts:
    kept = []
    for spans in posts:
        kept.append([span for span in spans if span.type == code])
    return kept


def _names(text: str, spans: Iterable[Span]) -> set[str]:
    return {_PUNCTUATION.sub("", text[start:end].lower()).strip() for start, end, _ in spans}
