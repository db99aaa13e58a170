"""How good an answer is, and when someone has fallen below the bar."""

from collections.abc import Mapping, Sequence
from typing import Any

from modelserver.gazetteer.toponyms import same_place
from modelserver.text.spans import Span, load_spans

WINDOW = 20
NEWCOMER = 5  # until they have answered this many checks


def span_score(given: Sequence[Span], right: Sequence[Span]) -> float:
    """Span F1, in which a span that is on the place but has another type or border earns half."""

    def credit(spans: Sequence[Span], others: Sequence[Span]) -> float:
        return sum(1 if span in others else 0.5 if any(map(span.overlaps, others)) else 0 for span in spans)

    return (credit(given, right) + credit(right, given)) / (len(given) + len(right)) if given or right else 1.0


def score(given: Mapping[str, Any], right: Mapping[str, Any]) -> float | None:
    """From 0 to 1. A correction says nothing about the place, so it has no score."""
    if "spans" in right:
        return span_score(load_spans(given["spans"]), load_spans(right["spans"]))
    if given.get("correction") or right.get("correction"):
        return None
    a, b = given["toponym"], right["toponym"]
    return float(same_place(a, b) if a and b else a == b)


def accepted_wrong(given: Mapping[str, Any], shown: Mapping[str, Any], right: Mapping[str, Any]) -> bool | None:
    """Whether a wrong suggestion was handed back untouched; None if no wrong suggestion was shown."""
    if "spans" in right:
        suggested = load_spans(shown.get("suggestions", []))
        if "suggestions" not in shown or suggested == load_spans(right["spans"]):
            return None
        return load_spans(given["spans"]) == suggested
    if not shown.get("preselect"):
        return None
    first, place = shown["candidates"][0], right["toponym"]
    if place and first in (place["id"], *place.get("ids", ())):
        return None
    return bool(given["toponym"]) and given["toponym"]["id"] == first and not score(given, right)


def is_right_as_shown(shown: Mapping[str, Any], right: Mapping[str, Any]) -> bool:
    """Whether submitting a question untouched gives its right answer."""
    if "spans" in right:
        return load_spans(shown.get("suggestions", [])) == load_spans(right["spans"])
    place = right["toponym"]
    return bool(shown.get("preselect")) and shown["candidates"][0] in (place["id"], *place.get("ids", ()))


def shortfall(scores: Sequence[float], bar: float) -> float:
    """The points by which the latest scores, which come last, fall short of the bar in all.

    Against an allowance, this stops someone far below the bar at once and someone just below it only after many checks.
    """
    return round(sum(bar - each for each in scores[-WINDOW:]), 9)


def chance_of_check(scores: Sequence[float], share: float, bar: float) -> float:
    in_doubt = len(scores) < NEWCOMER or shortfall(scores, bar) > 0
    return min(0.5, 3 * share) if in_doubt else share
