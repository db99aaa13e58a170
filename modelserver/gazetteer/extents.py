"""Where an area lies, judged by its towns. The packages give few areas a position, and none an outline."""

from collections.abc import Sequence
from statistics import median

from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.toponyms import Toponym, distance_km, point

# Some towns are filed under the wrong area, so one in this many is left out at each edge.
TOWNS_PER_OUTLIER = 200
MIN_TOWNS_FOR_BBOX = 3


def extent(towns: Sequence[Toponym], margin: float = 0.1) -> list[float]:
    """West, south, east and north of the towns, with a margin in degrees."""
    first = len(towns) // TOWNS_PER_OUTLIER
    last = -1 - first
    lats = sorted(town["lat"] for town in towns)
    # Fiji is narrow only when longitudes run from 0 to 360.
    signed_lons = sorted(town["lon"] for town in towns)
    eastward_lons = sorted(town["lon"] % 360 for town in towns)
    lons = min(signed_lons, eastward_lons, key=lambda lons: round(lons[last] - lons[first], 3))

    west = _wrap(lons[first] - margin)
    south = max(lats[first] - margin, -90)
    east = _wrap(lons[last] + margin)
    north = min(lats[last] + margin, 90)
    return [round(edge, 2) for edge in (west, south, east, north)]


def place_among(area: Toponym, towns: Sequence[Toponym], given: Toponym | None) -> bool:
    """Set the area's position: the given point if that lies among its towns, else its middle town.

    Returns False if it has neither a point nor a town.
    """
    position = given
    if towns:
        bbox = extent(towns)
        if not given or not Area(bbox=bbox).holds(given):
            position = _middle_town(towns, west=bbox[0])
        if len(towns) >= MIN_TOWNS_FOR_BBOX:
            area["bbox"] = bbox
    if not position:
        return False
    area["lat"] = position["lat"]
    area["lon"] = position["lon"]
    return True


def _middle_town(towns: Sequence[Toponym], west: float) -> Toponym:
    lat = median(town["lat"] for town in towns)
    lon = west + median((town["lon"] - west) % 360 for town in towns)
    middle = point(lat, lon)
    return min(towns, key=lambda town: distance_km(middle, town))


def _wrap(lon: float) -> float:
    return (lon + 180) % 360 - 180
