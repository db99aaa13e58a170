"""A toponym: one gazetteer's record of a place."""

import math
from typing import Any, NotRequired, TypedDict

LEVELS = ("continent", "region", "country", "state", "county", "city", "district", "neighborhood", "street", "poi")
# Places of these levels lie in a town, and their names are often common words.
STREET_LEVELS = ("street", "poi")
EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = 111

# GeoNames files these territories' places under their own codes, and OSM under their sovereign's.
SOVEREIGN = {
    **dict.fromkeys(("AS", "GU", "MP", "PR", "UM", "VI"), "US"),
    **dict.fromkeys(("BL", "GF", "GP", "MF", "MQ", "NC", "PF", "PM", "RE", "TF", "WF", "YT"), "FR"),
    **dict.fromkeys(("AW", "BQ", "CW", "SX"), "NL"),
    **dict.fromkeys(("HK", "MO"), "CN"),
    **dict.fromkeys(("CC", "CX", "NF"), "AU"),
    "AX": "FI",
    "SJ": "NO",
}


class Toponym(TypedDict):
    id: str  # "SOURCE:ID", as in osm:R2688911, geonames:4699066, iso:US-TX or pin:12
    name: str
    level: str
    lat: float
    lon: float
    country_code: str  # ISO 3166 in capitals; empty above countries
    address: dict[str, str]  # names by level, and `state_code` (ISO 3166-2) where known
    kind: NotRequired[str]  # of a point of interest, in English: "hospital", "bus stop"
    ids: NotRequired[list[str]]  # its other ids: osm:, geonames:, wikidata:, iso:
    names: NotRequired[list[str]]  # a few other names, English and Arabic first
    population: NotRequired[int]
    bbox: NotRequired[list[float]]  # west, south, east, north
    osm_json: NotRequired[dict[str, Any]]  # Nominatim's record, where it came from there


def point(lat: float, lon: float) -> Toponym:
    """A position with no name, to measure distances from."""
    return Toponym(id="", name="", level="poi", lat=lat, lon=lon, country_code="", address={})


def source(toponym: Toponym) -> str:
    return toponym["id"].partition(":")[0]


def all_ids(toponym: Toponym) -> list[str]:
    return [toponym["id"], *toponym.get("ids", ())]


def all_names(toponym: Toponym) -> list[str]:
    return [toponym["name"], *toponym.get("names", ())]


def without_osm_json(toponym: Toponym) -> dict[str, Any]:
    """The raw OpenStreetMap record can be large, and pages and predictions have no use for it."""
    return {field: value for field, value in toponym.items() if field != "osm_json"}


def distance_km(a: Toponym, b: Toponym) -> float:
    """By the haversine formula."""
    lat_a = math.radians(a["lat"])
    lat_b = math.radians(b["lat"])
    lon_difference = math.radians(a["lon"] - b["lon"])
    north_south = math.sin((lat_a - lat_b) / 2) ** 2
    east_west = math.cos(lat_a) * math.cos(lat_b) * math.sin(lon_difference / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(min(1.0, math.sqrt(north_south + east_west)))
