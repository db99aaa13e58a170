"""Where an area lies, judged by its towns: the packages give few areas a position, and none an outline."""

from collections.abc import Sequence
from statistics import median

from annotator.gazetteer.entries import Area
from modelserver.places import Toponym


def extent(towns: Sequence[Toponym]) -> list[float]:
    """West, south, east, north, with a margin. A large area's few farthest towns are left out, as some are misfiled."""
    stray = len(towns) // 200
    lats = sorted(town["lat"] for town in towns)
    # Fiji is narrow only when longitudes run from 0 to 360.
    lons = min(
        sorted(town["lon"] for town in towns),
        sorted(town["lon"] % 360 for town in towns),
        key=lambda lons: round(lons[-1 - stray] - lons[stray], 3),
    )
    west, south, east, north = lons[stray] - 0.1, lats[stray] - 0.1, lons[-1 - stray] + 0.1, lats[-1 - stray] + 0.1
    return [round(edge, 2) for edge in (_wrap(west), max(south, -90), _wrap(east), min(north, 90))]


def place_among(area: Toponym, towns: Sequence[Toponym], given: tuple[float, float] | None) -> bool:
    """Set the area's position and extent. A given position stands unless it is far from the towns. False if neither."""
    if given:
        area["lat"], area["lon"] = given
    if not towns:
        return bool(given)
    west, south, east, north = bbox = extent(towns)
    # A few towns say little about where their area ends.
    slack = 0.3 + 3 / len(towns)
    if not given or not Area(bbox=[_wrap(west - slack), south - slack, _wrap(east + slack), north + slack]).holds(area):
        area["lat"] = round(median(town["lat"] for town in towns), 4)
        area["lon"] = round(_wrap(west + median((town["lon"] - west) % 360 for town in towns)), 4)
    if len(towns) > 2:
        area["bbox"] = bbox if Area(bbox=bbox).holds(area) else extent([area, *towns][:199])
    return True


def _wrap(lon: float) -> float:
    return (lon + 180) % 360 - 180
