"""Which of a project's types a name is likely to have, before anyone has labelled it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from modelserver.gazetteer.toponyms import LEVELS
from modelserver.tagging.tagger import Match
from modelserver.text.names import name_key, spelled_out

# Set by judgement, not fitted: how a type's log-odds follow its levels and its wording.
SAME_LEVEL_BONUS = 2.0
PENALTY_PER_LEVEL = 0.1
DISTANCE_WITHOUT_LEVELS = 3
WORD_IN_NAME_BONUS = 3.0
WORD_IN_DEFINITION_BONUS = 2.8


class PlaceType(NamedTuple):
    """A type, as its project describes it."""

    code: str
    name: str
    definition: str = ""
    levels: tuple[str, ...] = ()


# What the name of a type says of its levels, beside the levels' own names.
_LEVEL_WORDS = {
    "continent": "continents قارة",
    "region": "regions island islands جزيرة إقليم",
    "country": "countries nation دولة بلد",
    "state": "states province provinces governorate ولاية محافظة",
    "county": "counties parish قضاء",
    "city": "cities town towns village villages municipality settlement مدينة قرية بلدة",
    "district": "districts مديرية",
    "neighborhood": "neighborhoods neighbourhood neighbourhoods suburb quarter حي",
    "street": "streets road roads highway address شارع طريق",
    "poi": "building buildings landmark landmarks facility site point مبنى معلم",
}


@lru_cache(maxsize=256)
def levels_of(place_type: PlaceType) -> tuple[str, ...]:
    """Those that the admin gave it or, with none given, those that its name and code say."""
    if place_type.levels:
        return place_type.levels
    words = set(spelled_out(name_key(f"{place_type.name} {place_type.code}")))
    levels = []
    for level, synonyms in _LEVEL_WORDS.items():
        if level in words or words.intersection(name_key(synonyms).split()):
            levels.append(level)
    return tuple(levels)


# Cues are the words in a name that say what it is. Each key is a gazetteer level, and the word that a type's
# name or definition would use for such places.
_CUES = {
    ("state", "state"): "state ولاية",
    ("state", "province"): "province governorate prefecture محافظة إمارة",
    ("county", "county"): "county counties parish قضاء لواء",
    ("district", "district"): "district tehsil taluk division منطقة مديرية",
    ("city", "city"): "city town village township مدينة قرية بلدة",
    ("neighborhood", "neighborhood"): "neighborhood neighbourhood colony nagar حي ضاحية",
    ("street", "road"): "street road rd avenue ave boulevard blvd highway hwy freeway parkway interstate route lane"
    " شارع طريق الدائري دوار تقاطع نفق",
    ("region", "island"): "island islands isle keys cay cays جزيرة جزر",
    ("region", "region"): "region coast valley peninsula panhandle إقليم",
    ("poi", "river"): "river creek lake bay gulf sea ocean mountain mountains mount canyon forest beach"
    " نهر وادي بحيرة جبل البحر شاطئ",
    ("poi", "building"): "airport bridge hospital school university college church temple mosque center centre"
    " stadium station hotel mall park dam harbor harbour hall library museum tower base arena"
    " مطار جسر كوبري مستشفى مدرسة جامعة كلية معهد كنيسة مسجد جامع ملعب محطة فندق مجمع سوق حديقة سد ميناء مرفأ"
    " مخيم برج مقبرة جمعية",
}
CUES = {word: cue for cue, words in _CUES.items() for word in name_key(words).split()}


def cue_in(key: str) -> tuple[str, str] | None:
    """English says what a place is at the end of its name, and Arabic at the start."""
    words = key.split()
    if len(words) < 2:
        return None
    return CUES.get(words[-1]) or CUES.get(words[0])


def likely_types(key: str, match: Match | None, place_types: Sequence[PlaceType]) -> dict[str, float]:
    """The probability of each type code. `match` is the gazetteer's place for the name, or for a part of it."""
    cue = cue_in(key)
    level, word = cue or ("city", "city")
    # Long Beach is no beach if the gazetteer has the whole name, but a county is a county whatever else has its name.
    if match and (not cue or (level == "poi" and match.end - match.start >= len(key))):
        level = word = match.level
        if level == "poi":
            word = "building"
        elif level == "state" and not key.isascii():
            word = "province"
    return _probabilities(level, word, tuple(place_types))


@lru_cache(maxsize=1024)
def _probabilities(level: str, word: str, place_types: tuple[PlaceType, ...]) -> dict[str, float]:
    odds = {place_type.code: math.exp(_log_odds(level, word, place_type)) for place_type in place_types}
    total = sum(odds.values())
    return {code: value / total for code, value in odds.items()}


def _log_odds(level: str, word: str, place_type: PlaceType) -> float:
    distances = [_level_distance(level, other) for other in levels_of(place_type)]
    distance = min(distances, default=DISTANCE_WITHOUT_LEVELS)
    score = SAME_LEVEL_BONUS if distance == 0 else -PENALTY_PER_LEVEL * distance
    if word in f"{place_type.name} {place_type.code}".lower():
        return score + WORD_IN_NAME_BONUS
    if word in place_type.definition.lower():
        return score + WORD_IN_DEFINITION_BONUS
    return score


def _level_distance(level: str, other: str) -> float:
    steps = LEVELS.index(other) - LEVELS.index(level)
    # A county often has the name of its town, so a finer level is nearer to it than a coarser one.
    if steps < 0 and level == "county":
        return 0.5 - steps
    return abs(steps)
