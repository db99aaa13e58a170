"""How good an answer is, and when someone has fallen below the bar."""

from collections.abc import Mapping, Sequence
from typing import Any

from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.spans import Span, load_spans

Answer = Mapping[str, Any]

# Only this many of a person's latest checks count towards a pause.
WINDOW = 20
# Someone is a newcomer until they have answered this many checks.
NEWCOMER_CHECKS = 5
# Newcomers, and people below the bar, get this many times the usual share of checks, up to the limit.
DOUBT_FACTOR = 3
MAX_CHECK_SHARE = 0.5


def span_score(given: Sequence[Span], right: Sequence[Span]) -> float:
    """Span F1, in which a span that is on the place but has another type or border earns half."""
    if not given and not right:
        return 1.0
    return (_credit(given, right) + _credit(right, given)) / (len(given) + len(right))


def score(given: Answer, right: Answer) -> float | None:
    """From 0 to 1. A correction says nothing about the place, so it has no score."""
    if "spans" in right:
        return span_score(load_spans(given["spans"]), load_spans(right["spans"]))
    if given.get("correction") or right.get("correction"):
        return None
    if given["toponym"] and right["toponym"]:
        return float(same_place(given["toponym"], right["toponym"]))
    return float(given["toponym"] == right["toponym"])


def accepted_wrong(given: Answer, shown: Mapping[str, Any], right: Answer) -> bool | None:
    """Whether a wrong suggestion was handed back untouched. None if no wrong suggestion was shown."""
    has_suggestion = "suggestions" in shown if "spans" in right else shown.get("preselect")
    if not has_suggestion or is_right_as_shown(shown, right):
        return None
    if "spans" in right:
        return load_spans(given["spans"]) == load_spans(shown["suggestions"])
    took_first = bool(given["toponym"]) and given["toponym"]["id"] == shown["candidates"][0]
    return took_first and not score(given, right)


def is_right_as_shown(shown: Mapping[str, Any], right: Answer) -> bool:
    """Whether submitting an item untouched gives its right answer."""
    if "spans" in right:
        return load_spans(shown.get("suggestions", [])) == load_spans(right["spans"])
    return bool(shown.get("preselect")) and _is_id_of(shown["candidates"][0], right["toponym"])


def shortfall(scores: Sequence[float], bar: float) -> float:
    """The points by which the latest scores, which come last, fall short of the bar in all.

    Against an allowance, this stops someone far below the bar at once, and someone just below it after many checks.
    """
    return round(sum(bar - check_score for check_score in scores[-WINDOW:]), 9)


def chance_of_check(scores: Sequence[float], share: float, bar: float) -> float:
    is_in_doubt = len(scores) < NEWCOMER_CHECKS or shortfall(scores, bar) > 0
    if is_in_doubt:
        return min(MAX_CHECK_SHARE, DOUBT_FACTOR * share)
    return share


def _credit(spans: Sequence[Span], others: Sequence[Span]) -> float:
    credit = 0.0
    for span in spans:
        if span in others:
            credit += 1
        elif any(span.overlaps(other) for other in others):
            credit += 0.5
    return credit


def _is_id_of(toponym_id: str, toponym: Toponym | None) -> bool:
    return toponym is not None and toponym_id in (toponym["id"], *toponym.get("ids", ()))
