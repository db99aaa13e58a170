"""The rule that links a mention, corrects it, or moves it to the next phase."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from modelserver.gazetteer.same_place import representative, same_place
from modelserver.gazetteer.toponyms import Toponym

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
    """Phase 1 has two judgements, which must agree. The later phases have one, which agrees with itself."""
    first, second = judgements[0], judgements[-1]
    if first["correction"] or second["correction"]:
        return _correction_outcome(first["correction"], second["correction"], revision)
    if phase == 3:
        return Linked(first["toponym"])
    if not first["toponym"] and not second["toponym"]:
        return PassedOn("not_found")
    if not first["toponym"] or not second["toponym"] or not same_place(first["toponym"], second["toponym"]):
        return PassedOn("different")
    if first["confidence"] == 1 or second["confidence"] == 1:
        return PassedOn("unsure")
    return Linked(representative(first["toponym"], second["toponym"]))


def _correction_outcome(first: Correction | None, second: Correction | None, revision: int) -> Corrected | PassedOn:
    """A correction is applied if both made it, and both saw the post as it is now."""
    if first and second and first["spans"] == second["spans"] and first["revision"] == second["revision"] == revision:
        return Corrected(first["spans"])
    return PassedOn("correction")
