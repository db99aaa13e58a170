"""Where an area lies, judged by its towns: the packages give few areas a position, and none an outline."""

from collections.abc import Sequence
from statistics import median

from modelserver.gazetteer.entries import Area, point
from modelserver.gazetteer.toponyms import Toponym, distance_km


def extent(towns: Sequence[Toponym], margin: float = 0.1) -> list[float]:
    """West, south, east, north, with a margin. A large area's few farthest towns are left out, as some are misfiled."""
    stray = len(towns) // 200
    lats = sorted(town["lat"] for town in towns)
    # Fiji is narrow only when longitudes run from 0 to 360.
    lons = min(
        sorted(town["lon"] for town in towns),
        sorted(town["lon"] % 360 for town in towns),
        key=lambda lons: round(lons[-1 - stray] - lons[stray], 3),
    )
    west, east = lons[stray] - margin, lons[-1 - stray] + margin
    south, north = lats[stray] - margin, lats[-1 - stray] + margin
    return [round(edge, 2) for edge in (_wrap(west), max(south, -90), _wrap(east), min(north, 90))]


def place_among(area: Toponym, towns: Sequence[Toponym], given: Toponym | None) -> bool:
    """Put the area at the given point if its towns bear that out, else at its middle town. False if it has neither."""
    if towns:
        bbox = extent(towns)
        if not given or not Area(bbox=bbox).holds(given):
            lon = bbox[0] + median((town["lon"] - bbox[0]) % 360 for town in towns)
            middle = point(median(town["lat"] for town in towns), lon)
            given = min(towns, key=lambda town: distance_km(middle, town))
        if len(towns) > 2:
            area["bbox"] = bbox
    if given:
        area["lat"], area["lon"] = given["lat"], given["lon"]
    return bool(given)


def _wrap(lon: float) -> float:
    return (lon + 180) % 360 - 180
