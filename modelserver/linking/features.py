"""What the ranker sees of each candidate. Trained rankers store the features' names, so those must not change."""

import math
from collections.abc import Sequence

import regex
from rapidfuzz.fuzz import ratio

from modelserver.gazetteer.toponyms import LEVELS, SOVEREIGN, Toponym, distance_km
from modelserver.linking.candidates import COUNTRY_OR_LARGER, Candidate, LinkExample
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.text.names import TYPE_WORDS, stem

Features = dict[str, float]

COUNTY_OR_LARGER = LEVELS[:5]
FINE_LEVELS = {"street", "poi", "neighborhood"}
NEAR_KM = 100
VERY_SIMILAR = 0.9
MAX_LEVELS_AWAY = 4
NAMES_COMPARED = 3
CHARACTERS_BEFORE = 30

# The word that may say what a place is: "province of X" or its Arabic form, and "X, Y and Z provinces".
_WORD_BEFORE = regex.compile(r"\b(?|[وبل]?(\p{Arabic}+)|(\w+) of) #?\Z")
_WORD_AFTER = regex.compile(r"(?|(?:(?:,| and| &) #?\p{Lu}\w+)+ (\w+s)| ([A-Za-z]+))\b")


def candidate_features(example: LinkExample) -> list[Features]:
    key = word_key(example.text[example.start : example.end])
    places = [candidate.toponym for candidate in example.candidates]
    links = example.unresolved + sum(candidate.links for candidate in example.candidates)
    stated_levels = levels_stated(example.text, example.start, example.end)
    towns = []
    if "city" in example.levels and not stated_levels:
        towns = [place for place in places if place["level"] == "city"]
    of_mention = {
        "bias": 1.0,
        "fine type": bool(example.levels) and set(example.levels) <= FINE_LEVELS,
        "share unresolved": example.unresolved / (links + 0.5),
    }
    rows = []
    for candidate in example.candidates:
        place = candidate.toponym
        similarity = candidate.similarity
        if similarity and _has_better_namesake(key, place, places, example.levels):
            similarity = 0.0
        row = of_mention | _name_features(key, place) | _level_features(example, place)
        row |= _location_features(example, candidate)
        row |= {
            "around its town": place["level"] in ("state", "county") and any(_near(town, place) for town in towns),
            "level said": place["level"] in stated_levels,
            "first": candidate.position == 0,
            "early": 0 if candidate.position is None else 1 / (1 + candidate.position),
            "linked": candidate.links > 0,
            "share of links": candidate.links / (links + 0.5),
            "linked as a like name": similarity > 0,
            "linked as a very like name": similarity > VERY_SIMILAR,
            "linked elsewhere": candidate.links_elsewhere > 0 and not links,
        }
        rows.append(row)
    return rows


def levels_stated(text: str, start: int, end: int) -> set[str]:
    """What the words in and beside a name say that it is: `Tete` in `Sofala, Tete and Manica provinces`."""
    phrase = text[start:end]
    before = _WORD_BEFORE.search(text, max(0, start - CHARACTERS_BEFORE), start)
    after = _WORD_AFTER.match(text, end)
    for found in (before, after):
        if found:
            phrase += " " + found[1]
    levels: set[str] = set()
    for word in word_key(phrase).split():
        levels.update(TYPE_WORDS.get(_singular(word), ()))
    return levels


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("s")


def _has_better_namesake(key: str, place: Toponym, places: Sequence[Toponym], levels: Sequence[str]) -> bool:
    """What `Victoria` was linked to says nothing of `Victoria County`, nor the other way round."""
    levels_in_name: set[str] = set()
    for word in key.split():
        levels_in_name.update(TYPE_WORDS.get(word, ()))
    if levels_in_name:
        namesakes = [other for other in places if stem(word_key(other["name"])) == stem(key)]
        return place["level"] not in levels_in_name and any(other["level"] in levels_in_name for other in namesakes)
    if word_key(place["name"]) == key:
        return False
    namesakes = [other for other in places if word_key(other["name"]) == key and other["level"] in levels]
    return any(other["level"] != place["level"] and _near(other, place) for other in namesakes)


def _name_features(key: str, place: Toponym) -> Features:
    names = [word_key(name) for name in (place["name"], *place.get("names", ()))]
    joined_names = [name.replace(" ", "") for name in names]
    joined_key = key.replace(" ", "")
    key_stem = stem(key)
    return {
        "own name": joined_key == joined_names[0],
        "any name": joined_key in joined_names,
        "same stem": key_stem in map(stem, names),
        "likeness": max(ratio(key_stem, stem(name)) for name in names[:NAMES_COMPARED]) / 100,
    }


def _level_features(example: LinkExample, place: Toponym) -> Features:
    level = place["level"]
    distances = [abs(LEVELS.index(level) - LEVELS.index(wanted)) for wanted in example.levels]
    size = 0.0
    # Gazetteers differ in whether they know the population of a state or a county, so it is left out.
    if level not in COUNTY_OR_LARGER:
        size = math.log10(max(place.get("population", 0), 1000)) - 3
    return {
        "level fits": level in example.levels,
        "level away": min(min(distances, default=0), MAX_LEVELS_AWAY),
        "size": size,
        "country or more": level in COUNTRY_OR_LARGER,
        "state": level == "state",
        "county": level == "county",
    }


def _location_features(example: LinkExample, candidate: Candidate) -> Features:
    place = candidate.toponym
    country = place["country_code"]
    in_event_country = country in example.countries or SOVEREIGN.get(country) in example.countries
    is_subnational = place["level"] not in COUNTRY_OR_LARGER
    neighbours = []
    frequent = []
    if is_subnational:
        neighbours = [other for other in example.neighbours if other["id"] != place["id"]]
        frequent = [(other, share) for other, share in example.frequent_places if other["id"] != place["id"]]
    return {
        "in country": in_event_country,
        "abroad": is_subnational and bool(example.countries) and not in_event_country,
        "in area": candidate.in_area,
        "neighbour's country": any(other["country_code"] == country for other in neighbours),
        "near a neighbour": any(_near(place, other) for other in neighbours),
        "usual country": math.sqrt(sum(share for other, share in frequent if other["country_code"] == country)),
        "near the usual": math.sqrt(sum(share for other, share in frequent if _near(place, other))),
    }


def _near(place: Toponym, other: Toponym) -> bool:
    if other["level"] in COUNTRY_OR_LARGER or place["country_code"] != other["country_code"]:
        return False
    state = place["address"].get("state_code")
    if state and state == other["address"].get("state_code"):
        return True
    return distance_km(place, other) < NEAR_KM
