"""What goes into a gazetteer, what comes out of one, and what every gazetteer can be asked."""

import math
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.names import name_key, stem

MIN_POPULATION = 100
# For a place whose population is not known.
ASSUMED_POPULATION = {
    "continent": 1e9,
    "region": 1e7,
    "country": 1e5,
    "state": 1e5,
    "county": 1e4,
    "city": 300,
    "district": 1000,
    "neighborhood": 300,
    "street": 200,
    "poi": 100,
}
# What a level adds to a place's prominence, in powers of ten of population.
LEVEL_BONUS = {"continent": 1, "region": 0.5, "country": 2.5, "state": 0.7, "county": -0.4, "district": -0.4}


class NameKind(IntEnum):
    OWN = 0
    OTHER = 1
    CODE = 2  # such as TX, USA or an airport's


class Entry(NamedTuple):
    """A place to be indexed."""

    toponym: Toponym
    aliases: Sequence[str] = ()  # it is found by these too, but they are not worth showing
    codes: Sequence[str] = ()
    size: int = 0  # an estimate, for a place whose population is not known
    weight: float | None = None  # set where `prominence` would misjudge the place

    def name_keys(self) -> dict[str, NameKind]:
        """The key of each of its names. A key that several names share gets the best of their kinds."""
        keys = {name_key(code): NameKind.CODE for code in self.codes}
        for name in (*self.toponym.get("names", ()), *self.aliases):
            keys[name_key(name)] = NameKind.OTHER
        keys[name_key(self.toponym["name"])] = NameKind.OWN
        keys.pop("", None)
        return keys


class Hit(NamedTuple):
    toponym: Toponym
    weight: float
    keys: list[tuple[str, NameKind]]  # those of its names that matched


class Area(NamedTuple):
    """Where an event took place, or where a place is being looked for."""

    countries: Sequence[str] = ()
    bbox: Sequence[float] | None = None

    def holds(self, toponym: Toponym) -> bool:
        """Whether it lies in the box. The countries play no part."""
        if not self.bbox:
            return False
        west, south, east, north = self.bbox
        if not south <= toponym["lat"] <= north:
            return False
        if west <= east:
            return west <= toponym["lon"] <= east
        # The box crosses the antimeridian.
        return toponym["lon"] >= west or toponym["lon"] <= east


class Source(Protocol):
    """A gazetteer that can be searched. `area` and `limit` help a large one to choose among its hits."""

    def get(self, toponym_id: str) -> Toponym | None: ...

    def with_forms(self, forms: Collection[str], area: Area, limit: int) -> list[Hit]:
        """Places that are filed under one of these forms."""

    def with_prefix(self, form: str, area: Area, limit: int) -> list[Hit]:
        """Places that are filed under a longer form that starts with this one."""

    def with_words(self, words: list[str], area: Area, limit: int) -> list[Hit]:
        """Places with all these words in one name of several words."""

    def near(self, lat: float, lon: float, km: float, limit: int) -> list[Toponym]: ...


def prominence(toponym: Toponym, size: int = 0) -> float:
    """How likely the place is to be meant by its name, in powers of ten of population."""
    level = toponym["level"]
    population = toponym.get("population") or size or ASSUMED_POPULATION[level]
    return math.log10(max(population, MIN_POPULATION)) + LEVEL_BONUS.get(level, 0)


def forms(key: str) -> set[str]:
    """What a name is filed under. Spaces are left out, as a hashtag leaves them out."""
    return {key.replace(" ", ""), stem(key)}
