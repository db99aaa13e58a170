"""The places that a mention may mean: a gazetteer's hits, and what decided links gave its name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extract

from modelserver.gazetteer.same_place import representative, same_place
from modelserver.gazetteer.toponyms import LEVELS, Toponym
from modelserver.text.names import stem
from modelserver.text.words import without_prefixes

COUNTRY_OR_LARGER = LEVELS[:3]
MAX_SIMILAR_NAMES = 6  # for each form of the name
MIN_SIMILARITY_PERCENT = 80

_cached_stem = lru_cache(maxsize=50_000)(stem)


class Precedent(NamedTuple):
    """A place that earlier links gave a name."""

    place: Toponym | None  # None for "unresolvable"
    here: int = 0  # how many of the event's links did so
    elsewhere: int = 0  # how many of the other events' links did so
    similarity: float = 0.0  # if the event's links gave it a similar name instead, how similar


class Candidate(NamedTuple):
    toponym: Toponym
    position: int | None = None  # in the gazetteer's own order, if the gazetteer gave it
    links: int = 0  # how often the event's decided links gave it this name
    links_elsewhere: int = 0  # how often those of the project's other events did
    similarity: float = 0.0  # of this name to another that the event's links gave it
    in_area: bool = False  # whether it is in the event's map area


class LinkExample(NamedTuple):
    text: str
    start: int
    end: int
    candidates: Sequence[Candidate]
    levels: Sequence[str] = ()  # those that the mention's type stands for
    countries: Sequence[str] = ()  # the event's
    neighbours: Sequence[Toponym] = ()  # what the post's other mentions are likely to mean
    frequent_places: Sequence[tuple[Toponym, float]] = ()  # what the event's posts name most, with their shares
    unresolved: int = 0  # how often the event's decided links gave this name no place
    gold: Toponym | None = None

    @property
    def gold_index(self) -> int | None:
        """Which candidate is the gold place."""
        for index, candidate in enumerate(self.candidates):
            if self.gold and same_place(candidate.toponym, self.gold):
                return index
        return None


def query_for(text: str, start: int, end: int) -> str:
    """A hashtag keeps its sign, which makes the search read `#StLucieCounty` as three words."""
    if text[start - 1 : start] == "#":
        start -= 1
    return text[start:end]


def merge_candidates(hits: Iterable[Toponym], precedents: Iterable[Precedent]) -> list[Candidate]:
    """Each place once. Give the commonest precedent first, since its record is the one that is kept."""
    candidates = [Candidate(place, position) for position, place in enumerate(hits)]
    for precedent in precedents:
        if not precedent.place:
            continue
        index = _index_of(precedent.place, candidates)
        if index == len(candidates):
            candidates.append(Candidate(precedent.place))
        old = candidates[index]
        candidates[index] = old._replace(
            toponym=old.toponym if old.links else representative(precedent.place, old.toponym),
            links=old.links + precedent.here,
            links_elsewhere=old.links_elsewhere + precedent.elsewhere,
            similarity=max(old.similarity, precedent.similarity),
        )
    return candidates


def _index_of(place: Toponym, candidates: Sequence[Candidate]) -> int:
    """Where the place is among the candidates, or their length if it is new."""
    for index, candidate in enumerate(candidates):
        if same_place(place, candidate.toponym):
            return index
    return len(candidates)


def similar_names(key: str, other_keys: Iterable[str]) -> dict[str, float]:
    """The few keys that differ from this one by a type word, a preposition, spaces or a typo, and how similar."""
    forms = {stem(key)} | {stem(rest) for _, rest in without_prefixes(key)}
    stems = {other: _cached_stem(other) for other in other_keys if other != key}
    scored = []
    for form in forms:
        closest = extract(form, stems, scorer=ratio, limit=MAX_SIMILAR_NAMES, score_cutoff=MIN_SIMILARITY_PERCENT)
        scored += [(percent, other) for _, percent, other in closest]
    # In rising order, so that a key found twice keeps its best score.
    return {other: percent / 100 for percent, other in sorted(scored)}
