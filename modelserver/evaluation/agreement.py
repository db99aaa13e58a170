"""How far people agree. Each measure is a function of a pair's counts, summed over the items that both answered.

A count's key is what it counts, and the tag or type that it is limited to, if any:

- `("first", tag)` and `("second", tag)`: the tokens that each of the two gave this tag.
- `("differ", type)`: the tokens whose two tags differ, where either tag is of this type.
- `("spans", type)`: the spans of both people. `("matched", type)`: those on which they agree.

A judgement on a mention is counted as a post of one token.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from modelserver.evaluation.bootstrap import RESAMPLES, Draws, ratio
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.bio import to_bio
from modelserver.text.spans import Span
from modelserver.text.tokens import Token

CountKey = tuple[str, str]
ITEMS = ("items", "")
TOKENS = ("tokens", "")
DIFFER = ("differ", "")  # tokens whose two tags differ
BLANK = ("blank", "")  # tokens that everyone who labelled the post left as O
SAME_PLACE = ("same place", "")
BOTH_FOUND = ("both found", "")


class Sums(dict[CountKey, Draws]):
    """Each count's sum, in the data and in every resample. A count that never occurred is zero."""

    def __missing__(self, key: CountKey) -> Draws:
        return np.zeros(1 + RESAMPLES)

    def add(self, other: "Sums", weight: float = 1) -> None:
        for key, draws in other.items():
            self[key] = self[key] + weight * draws

    def tags(self) -> list[str]:
        """The tags, other than O, that either person used."""
        return sorted({tag for what, tag in self if what in ("first", "second")})

    def over_all_types(self, what: str) -> Draws:
        total = np.zeros(1 + RESAMPLES)
        for key in sorted(self):
            if key[0] == what:
                total += self[key]
        return total


def compare_spans(tokens: Sequence[Token], annotations: Sequence[Sequence[Span]]) -> Iterator[Counter[CountKey]]:
    """The counts for each two annotations of a post, in the order of `itertools.combinations`."""
    tags_by_person = [to_bio(tokens, spans) for spans in annotations]
    tags_by_token = zip(*tags_by_person, strict=True)
    marked = [tags for tags in tags_by_token if set(tags) != {"O"}]
    for first, second in combinations(range(len(annotations)), 2):
        counts = Counter({ITEMS: 1, TOKENS: len(tokens), BLANK: len(tokens) - len(marked)})
        for tags in marked:
            _count_tags(counts, tags[first], tags[second])
        for span in (*annotations[first], *annotations[second]):
            counts["spans", span.type] += 1
        for span in annotations[first]:
            if span in annotations[second]:
                counts["matched", span.type] += 1
        yield counts


def compare_places(first: Toponym | None, second: Toponym | None) -> Counter[CountKey]:
    """The counts for two judgements on a mention. None stands for unresolvable."""
    counts = Counter({ITEMS: 1, TOKENS: 1})
    _count_tags(counts, "B-place" if first else "O", "B-place" if second else "O")
    if first and second:
        counts[BOTH_FOUND] = 1
        counts[SAME_PLACE] = int(same_place(first, second))
    return counts


def _count_tags(counts: Counter[CountKey], first: str, second: str) -> None:
    """O is not counted: it is what the other tags leave over."""
    if first != "O":
        counts["first", first] += 1
    if second != "O":
        counts["second", second] += 1
    if first != second:
        counts[DIFFER] += 1
        # A tag's type follows its B- or I-. O has none.
        for code in {first[2:], second[2:]} - {""}:
            counts["differ", code] += 1


def cohen_kappa(sums: Sums, code: str = "", without_blank: bool = False) -> Draws:
    """Cohen 1960. With a type's `code`, the other types count as O."""
    tokens = sums[TOKENS]
    if without_blank:
        tokens = tokens - sums[BLANK]
    tags = [f"B-{code}", f"I-{code}"] if code else sums.tags()
    first_outside = tokens - sum(sums["first", tag] for tag in tags)
    second_outside = tokens - sum(sums["second", tag] for tag in tags)
    chance_agreement = sum(sums["first", tag] * sums["second", tag] for tag in tags) + first_outside * second_outside
    # Both of these shares are multiplied by the number of tokens squared.
    observed_disagreement = sums["differ", code] * tokens
    chance_disagreement = tokens**2 - chance_agreement
    return 1 - ratio(observed_disagreement, chance_disagreement)


def span_f1(sums: Sums, code: str = "") -> Draws:
    if code:
        return ratio(2 * sums["matched", code], sums["spans", code])
    return ratio(2 * sums.over_all_types("matched"), sums.over_all_types("spans"))


def krippendorff_alpha(pooled: Sums) -> Draws:
    """Nominal alpha (Krippendorff 2011), from all pairs' sums, where an item of m answers weighs 1 / (m - 1)."""
    values = 2 * pooled[TOKENS]
    by_tag = [pooled["first", tag] + pooled["second", tag] for tag in pooled.tags()]
    outside = values - sum(by_tag)
    equal_pairs = sum(count**2 for count in by_tag) + outside**2
    observed_disagreement = 2 * pooled[DIFFER] * (values - 1)
    # The weights are fractions, so without rounding a true zero might come out a little above it.
    chance_disagreement = (values**2 - equal_pairs).round(3)
    return 1 - ratio(observed_disagreement, chance_disagreement)


def toponym_agreement(sums: Sums) -> Draws:
    return ratio(sums[SAME_PLACE], sums[ITEMS])


def toponym_agreement_where_found(sums: Sums) -> Draws:
    return ratio(sums[SAME_PLACE], sums[BOTH_FOUND])
