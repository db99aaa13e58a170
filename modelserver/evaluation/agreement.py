"""How far people agree. Each measure is a function of a pair's counts, summed over the items that both answered.

Counts are named `(what, tag or type)`. A judgement on a mention is counted as a post of one token.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from modelserver.evaluation.bootstrap import RESAMPLES, Draws, ratio
from modelserver.gazetteer.toponyms import Toponym, same_place
from modelserver.text.bio import to_bio
from modelserver.text.spans import Span
from modelserver.text.tokens import Token

Name = tuple[str, str]
ITEMS, TOKENS, DIFFER = ("items", ""), ("tokens", ""), ("differ", "")
BLANK = ("blank", "")  # tokens that everyone who labelled the post left as O
SAME_PLACE, BOTH_FOUND = ("same place", ""), ("both found", "")


class Sums(dict[Name, Draws]):
    def __missing__(self, name: Name) -> Draws:
        return np.zeros(1 + RESAMPLES)

    def add(self, other: "Sums", weight: float = 1) -> None:
        for name, draws in other.items():
            self[name] = self[name] + weight * draws

    def kinds(self, *whats: str) -> list[str]:
        return sorted({kind for what, kind in self if what in whats})

    def total(self, what: str) -> Draws:
        return sum((self[what, kind] for kind in self.kinds(what)), self[what, ""])


def compare_spans(tokens: Sequence[Token], annotations: Sequence[Sequence[Span]]) -> Iterator[Counter[Name]]:
    """The counts for each two annotations of a post, in the order of `itertools.combinations`."""
    marked = [column for column in zip(*(to_bio(tokens, s) for s in annotations), strict=True) if set(column) != {"O"}]
    for a, b in combinations(range(len(annotations)), 2):
        counts = Counter({ITEMS: 1, TOKENS: len(tokens), BLANK: len(tokens) - len(marked)})
        for column in marked:
            _count_tags(counts, column[a], column[b])
        counts.update(("spans", span.type) for span in [*annotations[a], *annotations[b]])
        counts.update(("matched", span.type) for span in annotations[a] if span in annotations[b])
        yield counts


def compare_places(a: Toponym | None, b: Toponym | None) -> Counter[Name]:
    counts = Counter({ITEMS: 1, TOKENS: 1})
    _count_tags(counts, "B-place" if a else "O", "B-place" if b else "O")
    if a and b:
        counts.update({BOTH_FOUND: 1, SAME_PLACE: int(same_place(a, b))})
    return counts


def _count_tags(counts: Counter[Name], first: str, second: str) -> None:
    """O is not counted: it is what the other tags leave over."""
    for side, tag in (("first", first), ("second", second)):
        if tag != "O":
            counts[side, tag] += 1
    if first != second:
        counts.update([DIFFER, *(("differ", code) for code in {first[2:], second[2:]} - {""})])


def cohen_kappa(sums: Sums, code: str = "", without_blank: bool = False) -> Draws:
    """Cohen 1960. With a type's `code`, the other types count as O."""
    tokens = sums[TOKENS] - without_blank * sums[BLANK]
    tags = [f"B-{code}", f"I-{code}"] if code else sums.kinds("first", "second")
    first, second = ([sums[side, tag] for tag in tags] for side in ("first", "second"))
    by_chance = sum(a * b for a, b in zip(first, second, strict=True)) + (tokens - sum(first)) * (tokens - sum(second))
    return 1 - ratio(sums["differ", code] * tokens, tokens**2 - by_chance)


def span_f1(sums: Sums, code: str = "") -> Draws:
    if code:
        return ratio(2 * sums["matched", code], sums["spans", code])
    return ratio(2 * sums.total("matched"), sums.total("spans"))


def krippendorff_alpha(pooled: Sums) -> Draws:
    """Nominal alpha (Krippendorff 2011), from all pairs' sums, where an item of m answers weighs 1 / (m - 1)."""
    values = 2 * pooled[TOKENS]
    by_tag = [pooled["first", tag] + pooled["second", tag] for tag in pooled.kinds("first", "second")]
    alike = sum(count**2 for count in by_tag) + (values - sum(by_tag)) ** 2
    return 1 - ratio(2 * pooled[DIFFER] * (values - 1), (values**2 - alike).round(3))


def toponym_agreement(sums: Sums) -> Draws:
    return ratio(sums[SAME_PLACE], sums[ITEMS])


def toponym_agreement_where_found(sums: Sums) -> Draws:
    return ratio(sums[SAME_PLACE], sums[BOTH_FOUND])
