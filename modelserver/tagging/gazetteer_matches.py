"""Finding the gazetteer's names in posts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Protocol, TypeVar

from modelserver.tagging.tagger import Example, Match
from modelserver.tagging.type_priors import CUES
from modelserver.text.names import name_key
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain, without_prefixes

LONGEST = 4  # words
_JOINS = frozenset("_-.'’")
word_key = lru_cache(maxsize=200_000)(name_key)


class Namesake(Protocol):
    @property
    def level(self) -> str: ...
    @property
    def country_code(self) -> str: ...
    @property
    def population(self) -> int: ...
    @property
    def kind(self) -> int: ...


Place = TypeVar("Place", bound=Namesake)
# From name keys to their places, the most prominent first. A key that starts with # may have lost its spaces.
Lookup = Callable[[Collection[str]], Mapping[str, Sequence[Namesake]]]


def with_matches(
    examples: Sequence[Example], lookup: Lookup, countries: Mapping[str, Collection[str]]
) -> list[Example]:
    """`countries` are by event. The gazetteer is asked once, so give a few hundred posts at a time."""
    stretches = [list(names_in(example.text)) for example in examples]
    known = lookup({key for found in stretches for _, _, key in found})
    matched = []
    for example, found in zip(examples, stretches, strict=True):
        local, matches = countries.get(example.event, ()), {}
        for start, end, key in found:
            if key in known and (start, end) not in matches:
                matches[start, end] = best_match(start, end, known[key], local)
        matched.append(example._replace(matches=sorted(matches.values())))
    return matched


def best_place(places: Sequence[Place], countries: Collection[str]) -> Place:
    """The most prominent, unless there is a local one and that is not much the smaller."""
    first = places[0]
    local = (
        place for place in places if place.country_code in countries and place.population * 300 >= first.population
    )
    best = first if first.level in ("continent", "country") else next(local, first)
    if best.level != "county" or best.kind == 0:
        return best
    # Los Angeles is only the county's short name. It is the own name of the city, which holds much of the county.
    towns = (place for place in places if place.level == "city" and place.kind == 0)
    large = (
        town for town in towns if town.country_code == best.country_code and town.population * 5 >= best.population
    )
    return next(large, best)


def best_match(start: int, end: int, places: Sequence[Namesake], countries: Collection[str]) -> Match:
    best = best_place(places, countries)
    local = best.country_code in countries if countries else None
    return Match(start, end, best.level, best.population, local, int(best.kind))


def phrases(text: str, tokens: Iterable[tuple[int, int]], longest: int = LONGEST) -> Iterator[tuple[int, int, str]]:
    """Each run of words that could be one name, with its `name_key`."""
    growing: list[tuple[int, str]] = []
    silent = False  # A full stop or an apostrophe inside a word is no border in a key.
    for start, end in tokens:
        word = text[start:end]
        if key := word_key(plain(word)):
            joint = "" if silent and not text[start - 1].isspace() else " "
            growing = [*((first, name + joint + key) for first, name in growing[1 - longest :]), (start, key)]
            yield from ((first, end, name) for first, name in growing)
        elif word not in _JOINS:
            growing = []
        silent = word in ".'’"


def names_in(text: str) -> Iterator[tuple[int, int, str]]:
    for start, end, key in phrases(text, tokenize(text)):
        if len(key) < 2 or key.isdigit():
            continue
        # The last full stop of U.S. is a part of it.
        yield start, end + (text[end - 2 : end + 1 : 2] == ".."), key
        # Arabic is often typed with no space before an article.
        if " " not in key and len(key) > 5 and (text[start - 1 : start] == "#" or "ال" in key[3:-3]):
            yield start, end, "#" + key
        if key[0] in "وفبلك":
            yield from ((start + cut, end, rest) for cut, rest in without_prefixes(key) if text[start + cut].isalpha())


def bare_name(example: Example, start: int, end: int) -> str:
    """A mention's key, without the preposition that some people mark along with it."""
    key, match = word_key(example.text[start:end]), match_in(example, start, end)
    listed_from = match.start - start if match else None
    if listed_from == 0 or key.partition(" ")[0] in CUES:
        return key
    for cut, rest in without_prefixes(key):
        if cut == listed_from or rest.startswith("ال") or rest.partition(" ")[0] in CUES:
            return rest
    return key


def match_in(example: Example, start: int, end: int) -> Match | None:
    """The longest of the gazetteer's names inside a stretch."""
    inside = (match for match in example.matches if start <= match.start and match.end <= end)
    return max(inside, key=lambda match: match.end - match.start, default=None)
