"""Addresses for places whose source gives none, from the nearest known town."""

import math
from functools import lru_cache

from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import LEVELS, Toponym, distance_km, point

# Few towns are denser, so a town covers at least the area that its people would at this density.
PEOPLE_PER_SQUARE_KM = 8000


def parts_above(level: str, address: dict[str, str]) -> dict[str, str]:
    """The parts of an address that are wider than this level."""
    wider = LEVELS[: LEVELS.index(level)]
    return {part: name for part, name in address.items() if part.removesuffix("_code") in wider}


def town_at(index: Index, lat: float, lon: float) -> Toponym | None:
    """The largest town that surely covers the point, else the nearest one.

    The nearest is not always right, because a city's quarters are listed as towns too.
    """
    # Rounding to about a kilometre lets neighbours share a cached answer.
    return _town_at(index, round(lat, 2), round(lon, 2))


@lru_cache(maxsize=20_000)
def _town_at(index: Index, lat: float, lon: float) -> Toponym | None:
    here = point(lat, lon)
    towns = (
        index.near(lat, lon, km=15, limit=100)
        or index.near(lat, lon, km=50, limit=1)
        or index.near(lat, lon, km=200, limit=1)
    )

    def population_if_covering(town: Toponym) -> int:
        population = town.get("population", 0)
        square_km = math.pi * distance_km(here, town) ** 2
        return population if square_km * PEOPLE_PER_SQUARE_KM <= population else 0

    return max(towns, key=population_if_covering, default=None)
