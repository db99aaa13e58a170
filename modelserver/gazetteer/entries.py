"""What goes into a gazetteer, and what comes out of one."""

import math
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.names import name_key, stem

# By level: the population assumed where none is known, and what the level itself adds, in powers of ten.
_STANDING = {
    "continent": (1e9, 1), "region": (1e7, 0.5), "country": (1e5, 2.5), "state": (1e5, 0.7), "county": (1e4, -0.4),
    "city": (300, 0), "district": (1000, -0.4), "neighborhood": (300, 0), "street": (200, 0), "poi": (100, 0),
}  # fmt: skip


class Kind(IntEnum):
    OWN = 0
    OTHER = 1
    CODE = 2  # such as TX, USA or an airport's


class Entry(NamedTuple):
    toponym: Toponym
    aliases: Sequence[str] = ()  # it is found by these too, but they are not worth showing
    codes: Sequence[str] = ()
    size: int = 0  # stands in for an unknown population
    weight: float | None = None  # where `prominence` would misjudge it

    def kinds(self) -> dict[str, Kind]:
        others = (*self.toponym.get("names", ()), *self.aliases)
        keys = {name_key(code): Kind.CODE for code in self.codes} | {name_key(name): Kind.OTHER for name in others}
        keys[name_key(self.toponym["name"])] = Kind.OWN
        keys.pop("", None)
        return keys


class Hit(NamedTuple):
    toponym: Toponym
    weight: float
    keys: list[tuple[str, Kind]]  # those of its names that matched


class Area(NamedTuple):
    countries: Sequence[str] = ()
    bbox: Sequence[float] | None = None

    def holds(self, toponym: Toponym) -> bool:
        if not self.bbox:
            return False
        (west, south, east, north), lon = self.bbox, toponym["lon"]
        across = west <= lon <= east if west <= east else lon >= west or lon <= east
        return across and south <= toponym["lat"] <= north


class Source(Protocol):
    def get(self, toponym_id: str) -> Toponym | None: ...
    def spelled(self, forms: Collection[str], area: Area, limit: int) -> list[Hit]: ...
    def starting(self, form: str, area: Area, limit: int) -> list[Hit]: ...
    def holding(self, words: list[str], area: Area, limit: int) -> list[Hit]: ...
    def near(self, lat: float, lon: float, km: float, limit: int) -> list[Toponym]: ...


def prominence(toponym: Toponym, size: int = 0) -> float:
    assumed, bonus = _STANDING[toponym["level"]]
    return math.log10(max(toponym.get("population") or size or assumed, 100)) + bonus


def point(lat: float, lon: float) -> Toponym:
    return Toponym(id="", name="", level="poi", lat=lat, lon=lon, country_code="", address={})


def forms(key: str) -> set[str]:
    """What a name is filed under. Spaces are left out, as a hashtag leaves them out."""
    return {key.replace(" ", ""), stem(key)}
