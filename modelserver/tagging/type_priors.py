"""Which of a project's types a name is likely to have, before anyone has labelled it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from modelserver.gazetteer.toponyms import LEVELS
from modelserver.tagging.tagger import Match
from modelserver.text.names import name_key, spelled_out


class Kind(NamedTuple):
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
def levels_of(kind: Kind) -> tuple[str, ...]:
    """Those that the admin gave it or, with none given, those that its name and code say."""
    if kind.levels:
        return kind.levels
    words = set(spelled_out(name_key(f"{kind.name} {kind.code}")))
    return tuple(level for level, others in _LEVEL_WORDS.items() if words & {level, *name_key(others).split()})


# By gazetteer level and by what a type's description would call it: the words in a name that say what it is.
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
    return (CUES.get(words[-1]) or CUES.get(words[0])) if len(words) > 1 else None


def likely_types(key: str, match: Match | None, kinds: Sequence[Kind]) -> dict[str, float]:
    """`match` is the gazetteer's place for the name, or for a part of it."""
    level, word = cue_in(key) or ("city", "city")
    # Kansas City is a city and Long Beach no beach, but a county is a county whatever else has its name.
    if match and (not cue_in(key) or (level == "poi" and match.end - match.start >= len(key))):
        level = match.level
        word = {"state": "state" if key.isascii() else "province", "poi": "building"}.get(level, level)
    return _chances(level, word, tuple(kinds))


@lru_cache(maxsize=1024)
def _chances(level: str, word: str, kinds: tuple[Kind, ...]) -> dict[str, float]:
    def fit(kind: Kind) -> float:
        away = min((_steps(level, own) for own in levels_of(kind)), default=3)
        named, defined = word in f"{kind.name} {kind.code}".lower(), word in kind.definition.lower()
        return 2 * (away == 0) - 0.1 * away + (3 if named else 2.8 if defined else 0)

    odds = {kind.code: math.exp(fit(kind)) for kind in kinds}
    return {code: own / sum(odds.values()) for code, own in odds.items()}


def _steps(level: str, other: str) -> float:
    """Of two levels equally far away the finer is nearer, since a county often has the name of its town."""
    steps = LEVELS.index(other) - LEVELS.index(level)
    return steps if steps >= 0 else 0.5 - steps if level == "county" else -steps
