"""How far down two addresses agree, for IDRISI-D's hierarchical MRR."""

from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import LEVELS, Toponym
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.text.names import stem

RANKED_LEVELS = LEVELS[2:]


def counts_at(gold: Toponym, level: str) -> bool:
    """At its own level and the coarser ones, where its address says what the right answer is."""
    return LEVELS.index(level) <= LEVELS.index(gold["level"]) and bool(_code(gold, level) or _names(gold, level))


def right_at(place: Toponym, gold: Toponym, level: str) -> bool:
    """It agrees with the gold at this level, and at each one above that the gold has.

    The gold place itself always does, though another gazetteer may give it a shorter address or another language.
    """
    if not counts_at(gold, level):
        return False
    down_to = RANKED_LEVELS[: RANKED_LEVELS.index(level) + 1]
    if same_place(place, gold):
        return True
    return all(_agree(place, gold, above) for above in down_to if counts_at(gold, above))


def _agree(a: Toponym, b: Toponym, level: str) -> bool:
    if _code(a, level) and _code(b, level):
        return _code(a, level) == _code(b, level)
    return bool(_names(a, level) & _names(b, level))


def _code(place: Toponym, level: str) -> str | None:
    return {"country": place["country_code"], "state": place["address"].get("state_code")}.get(level)


def _names(place: Toponym, level: str) -> set[str]:
    own = [place["name"], *place.get("names", ())] if place["level"] == level else []
    return {stem(word_key(name)) for name in (place["address"].get(level, ""), *own)} - {""}
