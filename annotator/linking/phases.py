"""The rule that links a mention, corrects it, or moves it to the next phase."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from modelserver.places import Toponym, representative, same_place

CONTEXTS = ("event", "hashtags", "urls", "replies", "other_lms", "entities")
HELPED = ("yes", "no", "absent")


class Correction(TypedDict):
    spans: list[dict[str, Any]]  # take the mention's place: none drops it, two split it, itself and another adds one
    reason: str
    revision: int  # of the post, as its maker saw it


class Judgement(TypedDict):
    toponym: Toponym | None
    confidence: int | None  # none with a correction
    keyword: str
    comment: str
    features: dict[str, str]  # an unanswered context is left out
    correction: Correction | None


class Linked(NamedTuple):
    toponym: Toponym | None  # none: unresolvable


class Corrected(NamedTuple):
    spans: list[dict[str, Any]]


class PassedOn(NamedTuple):
    reason: str


def outcome(phase: int, judgements: Sequence[Judgement], revision: int) -> Linked | Corrected | PassedOn:
    """Phase 1 has two judgements, and the later phases one."""
    first, last = judgements[0], judgements[-1]
    one, other = first["correction"], last["correction"]
    if one and other and one["spans"] == other["spans"] and one["revision"] == other["revision"] == revision:
        return Corrected(one["spans"])
    if one or other:
        return PassedOn("correction")
    a, b = first["toponym"], last["toponym"]
    if phase == 3:
        return Linked(a)
    if not a and not b:
        return PassedOn("not_found")
    if not a or not b or not same_place(a, b):
        return PassedOn("different")
    if 1 in (first["confidence"], last["confidence"]):
        return PassedOn("unsure")
    return Linked(representative(a, b))
