"""Toponyms, and when two of them are the same place."""

import math
from typing import Any, NotRequired, TypedDict

from modelserver.names import core_words, name_key, spelled_out

LEVELS = ("continent", "region", "country", "state", "county", "city", "district", "neighborhood", "street", "poi")


class Toponym(TypedDict):
    id: str  # "SOURCE:ID", as in osm:R2688911, geonames:4699066, iso:US-TX or pin:12
    name: str
    level: str
    lat: float
    lon: float
    country_code: str  # ISO 3166 in capitals; empty above countries
    address: dict[str, str]  # names by level, and `state_code` (ISO 3166-2) where known
    ids: NotRequired[list[str]]  # its other ids: osm:, geonames:, wikidata:, iso:
    names: NotRequired[list[str]]  # a few other names, English and Arabic first
    population: NotRequired[int]
    bbox: NotRequired[list[float]]  # west, south, east, north
    osm_json: NotRequired[dict[str, Any]]  # Nominatim's record, where it came from there


PIN_KM = 0.25
STREET_KM = 30
# How far apart two gazetteers may put the middle of one place.
SAME_KM = {
    "continent": 5000, "region": 2000, "country": 2000, "state": 400, "county": 60,
    "city": 20, "district": 10, "neighborhood": 3, "street": 2, "poi": 1,
}  # fmt: skip
# GeoNames files these territories' places under their own codes, and OSM under their sovereign's.
_TERRITORIES = {
    "US": "AS GU MP PR UM VI", "FR": "BL GF GP MF MQ NC PF PM RE TF WF YT", "NL": "AW BQ CW SX", "CN": "HK MO",
    "FI": "AX", "NO": "SJ", "AU": "CC CX NF",
}  # fmt: skip
SOVEREIGN = {code: sovereign for sovereign, codes in _TERRITORIES.items() for code in codes.split()}


def distance_km(a: Toponym, b: Toponym) -> float:
    lat_a, lat_b, lon = math.radians(a["lat"]), math.radians(b["lat"]), math.radians(a["lon"] - b["lon"])
    haversine = math.sin((lat_a - lat_b) / 2) ** 2 + math.cos(lat_a) * math.cos(lat_b) * math.sin(lon / 2) ** 2
    return 2 * 6371.0088 * math.asin(min(1.0, math.sqrt(haversine)))


def source(toponym: Toponym) -> str:
    return toponym["id"].partition(":")[0]


def same_place(a: Toponym, b: Toponym) -> bool:
    if {a["id"], *a.get("ids", ())} & {b["id"], *b.get("ids", ())}:
        return True
    if source(a) == source(b) == "pin":
        return distance_km(a, b) <= PIN_KM
    if a["level"] != b["level"]:
        return False
    if a["level"] == "street" and _town(a) and _town(a) == _town(b):
        near = distance_km(a, b) <= STREET_KM
    else:
        near = source(a) != source(b) and distance_km(a, b) <= SAME_KM[a["level"]] and not _across_a_border(a, b)
    return near and bool(_stems(a) & _stems(b))


def representative(a: Toponym, b: Toponym) -> Toponym:
    """Of two records of one place, the one that stands for it."""
    return b if source(b) == "osm" and source(a) != "osm" else a


def _across_a_border(a: Toponym, b: Toponym) -> bool:
    """Neighbours can share a name, as the two Congos and the two Niagara Falls do."""
    one, other = (SOVEREIGN.get(it["country_code"], it["country_code"]) for it in (a, b))
    return bool(one and other) and one != other


def _stems(toponym: Toponym) -> set[str]:
    """Harris is Harris County, but a City Hall is no Town Hall."""
    words = spelled_out if toponym["level"] in ("street", "poi") else core_words
    return {"".join(words(name_key(name))) for name in (toponym["name"], *toponym.get("names", ()))} - {""}


def _town(toponym: Toponym) -> str:
    return name_key(toponym["address"].get("city", ""))
