"""Addresses for places whose source gives none, from the nearest known town."""

from functools import lru_cache

from annotator.gazetteer.offline import offline_index
from modelserver.places import LEVELS, Toponym


def above(level: str, address: dict[str, str]) -> dict[str, str]:
    """The parts of a neighbour's address that may also be those of a place of this level."""
    wider = LEVELS[: LEVELS.index(level)]
    return {key: name for key, name in address.items() if key.removesuffix("_code") in wider}


def nearest_town(lat: float, lon: float) -> Toponym | None:
    return _nearest_town(round(lat, 2), round(lon, 2))


@lru_cache(maxsize=20_000)
def _nearest_town(lat: float, lon: float) -> Toponym | None:
    return next((town for km in (10, 40, 200) for town in offline_index().near(lat, lon, km, 1)), None)
