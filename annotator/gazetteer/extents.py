"""Where an area lies, judged by its towns: the packages give few areas a position, and none an outline."""

from collections.abc import Sequence
from statistics import median

from annotator.gazetteer.entries import Area
from modelserver.places import Toponym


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


def place_among(area: Toponym, towns: Sequence[Toponym], given: tuple[float, float] | None) -> bool:
    """Set the area's position and extent. A given position stands unless it is far from the towns. False if neither."""
    if given:
        area["lat"], area["lon"] = given
    if not towns:
        return bool(given)
    bbox = extent(towns)
    # A few towns say little about where their area ends.
    if not given or not Area(bbox=extent(towns, margin=0.4 + 3 / len(towns))).holds(area):
        west = bbox[0]
        area["lat"] = round(median(town["lat"] for town in towns), 4)
        area["lon"] = round(_wrap(west + median((town["lon"] - west) % 360 for town in towns)), 4)
    if len(towns) > 2 and Area(bbox=bbox).holds(area):
        area["bbox"] = bbox
    return True


def _wrap(lon: float) -> float:
    return (lon + 180) % 360 - 180
