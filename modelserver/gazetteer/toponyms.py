"""Toponyms, and when two of them are the same place."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from rapidfuzz.fuzz import ratio

from modelserver.text.names import core_words, name_key, spelled_out

LEVELS = ("continent", "region", "country", "state", "county", "city", "district", "neighborhood", "street", "poi")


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


KM_PER_DEGREE = 111
PIN_KM = 0.25
# Two points of one name may be two branches of a shop, so they have to be closer than a point and a building.
NODE_KM = 0.05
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
    if _ids(a) & _ids(b):
        return True
    if source(a) == source(b) == "pin":
        return distance_km(a, b) <= PIN_KM and _like_names(a["name"], b["name"])
    if a["level"] != b["level"]:
        return False
    if a["level"] == "street" and _town(a) and _town(a) == _town(b):
        near = distance_km(a, b) <= STREET_KM
    elif source(a) == source(b):
        near = source(a) == "osm" and _mapped_twice(a, b)
    else:
        near = distance_km(a, b) <= SAME_KM[a["level"]] and not _across_a_border(a, b)
    return near and bool(_stems(a) & _stems(b))


def representative(a: Toponym, b: Toponym) -> Toponym:
    """Of two records of one place, the one that stands for it."""
    return b if source(b) == "osm" and source(a) != "osm" else a


def group_places(toponyms: Iterable[Toponym]) -> list[list[Toponym]]:
    """The records of each place, the one that stands for it first. The order given makes no difference.

    Each record is compared with the first of a group only, so that a row of near places is not chained into one.
    """
    groups: list[list[Toponym]] = []
    filed: dict[str, list[int]] = defaultdict(list)
    for toponym in sorted(toponyms, key=lambda it: (source(it) != "osm", source(it) == "pin", it["id"])):
        keys = _search_keys(toponym)
        candidates = sorted({number for key in keys for number in filed[key]})
        number = next((number for number in candidates if same_place(groups[number][0], toponym)), None)
        if number is not None:
            groups[number].append(toponym)
            continue
        for key in keys:
            filed[key].append(len(groups))
        groups.append([toponym])
    return groups


def _search_keys(toponym: Toponym) -> set[str]:
    """Two records of one place share at least one of these."""
    keys = _ids(toponym) | {f"{toponym['level']} {name}" for name in _stems(toponym)}
    if source(toponym) == "pin":
        band = math.floor(toponym["lat"] * 111 / PIN_KM)
        keys |= {f"pins {band}", f"pins {band + 1}"}
    return keys


def _ids(toponym: Toponym) -> set[str]:
    return {toponym["id"], *toponym.get("ids", ())}


def _like_names(one: str, other: str) -> bool:
    """A slip or an added word is allowed, but Camp 1 is not Camp 2."""
    a, b = spelled_out(name_key(one)), spelled_out(name_key(other))
    if _marks(a) != _marks(b):
        return False
    shorter, longer = sorted((set(a), set(b)), key=len)
    if len(shorter) > 1 and shorter <= longer:
        return True
    # The words that they share are left out, or a long name would drown the difference of East from West.
    only_a, only_b = ("".join(word for word in own if word not in theirs) for own, theirs in ((a, b), (b, a)))
    return ratio(only_a, only_b) >= 80


def _marks(words: list[str]) -> set[str]:
    """The numbers and single letters that tell neighbours apart."""
    return {word for word in words if len(word) == 1 or any(map(str.isdecimal, word))}


def _mapped_twice(a: Toponym, b: Toponym) -> bool:
    """OSM often has a place both as a point and as an outline: a hospital, and its building."""
    if a["level"] == "street" or not _like_kinds(a.get("kind", ""), b.get("kind", "")):
        return False
    nodes = [it for it in (a, b) if it["id"].startswith("osm:N")]
    if len(nodes) == 1 and _within(nodes[0], b if nodes[0] is a else a):
        return True
    return a["level"] == "poi" and distance_km(a, b) <= (NODE_KM if len(nodes) == 2 else PIN_KM)


def _like_kinds(one: str, other: str) -> bool:
    """A stop is often named after the place beside it. A building may hold anything."""
    stops = [kind.endswith(("stop", "stop position", "platform")) for kind in (one, other)]
    if any(stops):
        return all(stops)
    return one == other or any(not kind or kind.endswith("building") for kind in (one, other))


def _within(point: Toponym, area: Toponym) -> bool:
    if len(bbox := area.get("bbox", [])) != 4:
        return False
    west, south, east, north = bbox
    return west <= point["lon"] <= east and south <= point["lat"] <= north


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
