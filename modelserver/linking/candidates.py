"""The places that a mention may mean: a gazetteer's hits, and what decided links gave its name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extract

from modelserver.gazetteer.toponyms import Toponym, representative, same_place
from modelserver.text.names import stem
from modelserver.text.words import without_prefixes

_stem = lru_cache(maxsize=50_000)(stem)


class Precedent(NamedTuple):
    place: Toponym | None  # none for "unresolvable"
    here: int = 0  # how many of the event's links gave it the name
    elsewhere: int = 0  # and of the other events'
    likeness: float = 0.0  # of the name to another, which the event's links gave it


class Candidate(NamedTuple):
    toponym: Toponym
    position: int | None = None  # in the gazetteer's own order, if the gazetteer gave it
    links: int = 0  # how often the event's decided links gave it this name
    links_elsewhere: int = 0  # and those of the project's other events
    likeness: float = 0.0  # of this name to another that the event's links gave it
    in_area: bool = False  # the event's


class LinkExample(NamedTuple):
    text: str
    start: int
    end: int
    candidates: Sequence[Candidate]
    levels: Sequence[str] = ()  # those that the mention's type stands for
    countries: Sequence[str] = ()  # the event's
    neighbours: Sequence[Toponym] = ()  # what the post's other mentions are likely to mean
    usual: Sequence[tuple[Toponym, float]] = ()  # the places that the event's posts name most, with their shares
    unresolved: int = 0  # how often the event's decided links gave this name no place
    gold: Toponym | None = None

    @property
    def answer(self) -> int | None:
        """Which candidate is the gold place."""
        right = (n for n, it in enumerate(self.candidates) if self.gold and same_place(it.toponym, self.gold))
        return next(right, None)


def query_for(text: str, start: int, end: int) -> str:
    """A hashtag keeps its sign, as that has `#StLucieCounty` read as three words."""
    return text[start - (text[start - 1 : start] == "#") : end]


def gathered(hits: Iterable[Toponym], precedents: Iterable[Precedent]) -> list[Candidate]:
    """Each place once. Give the commonest precedent first, since its record is the one to repeat."""
    candidates = [Candidate(place, position) for position, place in enumerate(hits)]
    for place, here, elsewhere, likeness in precedents:
        if place:
            at = next((n for n, it in enumerate(candidates) if same_place(place, it.toponym)), len(candidates))
            old = candidates[at] if at < len(candidates) else Candidate(place)
            record = old.toponym if old.links else representative(place, old.toponym)
            counts = old.links + here, old.links_elsewhere + elsewhere, max(old.likeness, likeness)
            candidates[at : at + 1] = [Candidate(record, old.position, *counts)]
    return candidates


def like_names(key: str, others: Iterable[str]) -> dict[str, float]:
    """The few keys that differ from this one by a type word, a preposition, spaces or a slip, and how alike each is."""
    forms = {stem(form) for form in (key, *(rest for _, rest in without_prefixes(key)))}
    stems = {other: _stem(other) for other in others if other != key}
    close = (found for form in forms for found in extract(form, stems, scorer=ratio, limit=6, score_cutoff=80))
    return {other: score / 100 for _, score, other in sorted(close, key=lambda found: found[1:])}
