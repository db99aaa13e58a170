"""Addresses for places whose source gives none, from the nearest known town."""

import math
from functools import lru_cache

from modelserver.gazetteer.entries import point
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import LEVELS, Toponym, distance_km

PEOPLE_A_SQUARE_KM = 8000


def above(level: str, address: dict[str, str]) -> dict[str, str]:
    """The parts of a neighbour's address that may also be those of a place of this level."""
    wider = LEVELS[: LEVELS.index(level)]
    return {key: name for key, name in address.items() if key.removesuffix("_code") in wider}


def town_at(index: Index, lat: float, lon: float) -> Toponym | None:
    """The largest town that surely reaches this far, else the nearest: a city's quarters are listed as towns too."""
    return _town_at(index, round(lat, 2), round(lon, 2))


@lru_cache(maxsize=20_000)
def _town_at(index: Index, lat: float, lon: float) -> Toponym | None:
    here = point(lat, lon)
    towns = index.near(lat, lon, 15, 100) or index.near(lat, lon, 50, 1) or index.near(lat, lon, 200, 1)

    def people_if_reaching(town: Toponym) -> int:
        people = town.get("population", 0)
        return people if math.pi * distance_km(here, town) ** 2 * PEOPLE_A_SQUARE_KM <= people else 0

    return max(towns, key=people_if_reaching, default=None)
