"""OpenStreetMap objects as toponyms, whether Nominatim or an extract tells of them."""

import re
from collections.abc import Mapping
from typing import Any

from modelserver.gazetteer.geonames import distinct
from modelserver.gazetteer.toponyms import SOVEREIGN, Toponym

PLACES = {
    "continent": "continent", "region": "region", "archipelago": "region", "country": "country", "state": "state",
    "province": "state", "county": "county", "district": "county", "municipality": "city", "city": "city",
    "town": "city", "village": "city", "hamlet": "city", "borough": "district", "city_district": "district",
    "suburb": "neighborhood", "quarter": "neighborhood", "neighbourhood": "neighborhood",
}  # fmt: skip
_BOUNDARIES = {"disputed": "region", "ceremonial": "county"}
NOT_STREETS = {"bus_stop", "motorway_junction", "services", "rest_area", "platform", "elevator", "trailhead"}
NAME_TAGS = ("name:en", "name:ar", "name", "int_name", "short_name", "alt_name", "official_name", "loc_name")
# The tags that say what a point of interest is, the most telling first.
_KIND_TAGS = (
    "amenity", "healthcare", "emergency", "aeroway", "tourism", "leisure", "shop", "office", "craft", "historic",
    "military", "highway", "railway", "public_transport", "waterway", "water", "natural", "man_made", "power",
    "place", "boundary", "landuse", "building",
)  # fmt: skip
# Their values say little by themselves: shop=clothes, building=retail.
_NAMED_WITH_TAG = ("shop", "office", "building", "railway")
# Nominatim's address keys for each of our levels, the likeliest first.
_ADDRESS = {
    "country": ("country",),
    "state": ("state", "province", "region", "territory"),
    "county": ("county", "state_district", "province", "district"),
    "city": ("city", "town", "village", "hamlet", "municipality"),
    "district": ("city_district", "borough", "district"),
    "neighborhood": ("neighbourhood", "quarter", "suburb"),
    "street": ("road",),
}
_LINK = re.compile(
    r"(?:https?://)?(?:www\.)?(?:openstreetmap|osm)\.org/(n|w|r)(?:ode|ay|elation)/([0-9]{1,15})(?:[/?#].*)?"
    r"|\S*[?&]osmtype=(n|w|r)&osmid=([0-9]{1,15})(?:&.*)?|osm:(n|w|r)([0-9]{1,15})",
    re.IGNORECASE,
)


def id_in_link(text: str) -> str | None:
    """The toponym id that a pasted link to openstreetmap.org, or to Nominatim's details page, stands for."""
    match = _LINK.fullmatch(text.strip())
    return "osm:" + "".join(filter(None, match.groups())).upper() if match else None


def from_nominatim(record: Mapping[str, Any]) -> Toponym:
    """A `jsonv2` record. Raises ValueError unless it is an OSM object with a position."""
    try:
        return _from_nominatim(record)
    except (KeyError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError("This is not Nominatim's record of an OSM object.") from error


def _from_nominatim(record: Mapping[str, Any]) -> Toponym:
    parts = {key: str(value) for key, value in (record.get("address") or {}).items()}
    tags = {**(record.get("extratags") or {}), **(record.get("namedetails") or {})}
    name = (record.get("name") or record["display_name"].split(",")[0]).strip()
    lat, lon, level = float(record["lat"]), float(record["lon"]), _level(record, name, parts, tags)
    if not (abs(lat) <= 90 and abs(lon) <= 180 and name):
        raise ValueError("The record has no name, or its position is not on the Earth.")
    country = "" if level == "continent" else parts.get("country_code", "").upper()[:2]
    codes = [parts[key] for key in sorted(parts, key=lambda key: (len(key), key)) if key.startswith("ISO3166-2-lvl")]
    address = _address(parts) | {level: name}
    if codes:
        address["state_code"] = parts.get("ISO3166-2-lvl4", codes[0])
    letter = {"node": "N", "way": "W", "relation": "R"}[record["osm_type"]]
    toponym = Toponym(
        id=f"osm:{letter}{int(record['osm_id'])}", name=name, level=level, lat=lat, lon=lon,
        country_code=country, address=address, osm_json=dict(record),
    )  # fmt: skip
    # An area's own ISO code is in its address, not its tags.
    if level == "country" and country:
        tags.setdefault("ISO3166-1:alpha2", country)
    elif _is_division(record, level) and (own := parts.get(f"ISO3166-2-lvl{record.get('place_rank', 0) // 2}")):
        tags.setdefault("ISO3166-2", own)
    category = record.get("category") or record.get("class")
    if level == "poi" and category and isinstance(record.get("type"), str):
        toponym["kind"] = _kind(category, record["type"])
    describe(toponym, tags)
    if len(box := record.get("boundingbox") or ()) == 4:
        south, north, west, east = map(float, box)
        if -90 <= south <= north <= 90 and -180 <= west <= east <= 180 and east - west < 359:
            toponym["bbox"] = [west, south, east, north]
    return toponym


def describe(toponym: Toponym, tags: Mapping[str, str]) -> None:
    """Add the other names, ids, kind and population that an object's tags give."""
    if toponym["level"] == "poi" and (tag := next((tag for tag in _KIND_TAGS if tags.get(tag)), None)):
        toponym.setdefault("kind", _kind(tag, tags[tag]))
    names = [name for tag in NAME_TAGS for name in tags.get(tag, "").split(";")]
    if toponym["level"] not in ("street", "poi"):  # Whose article is often about their chain or their namesake.
        names.append(re.split(r"[,،(]", tags.get("wikipedia", "").partition(":")[2])[0].strip())
    if names := distinct(names, toponym["name"])[:8]:
        toponym["names"] = names
    schemes = {"wikidata": "wikidata", "geonames:id": "geonames"}
    if toponym["level"] not in ("street", "poi"):
        schemes["ISO3166-2"] = "iso"
    # Some capitals and embassies are tagged with a country's code.
    if toponym["level"] == "country" or (toponym["level"] == "state" and tags.get("ISO3166-1:alpha2") in SOVEREIGN):
        schemes["ISO3166-1:alpha2"] = "iso"
    if ids := [f"{scheme}:{tags[tag]}" for tag, scheme in schemes.items() if tags.get(tag)]:
        toponym["ids"] = ids
    if re.fullmatch(r"[0-9]{1,10}", str(tags.get("population"))):
        toponym["population"] = int(tags["population"])


def _kind(tag: str, value: str) -> str:
    value = value.partition(";")[0]
    if value == "yes":
        words = [tag]
    elif tag in _NAMED_WITH_TAG:
        words = [tag, value] if tag == "railway" else [value, tag]
    else:
        words = [value]
    return " ".join(map(str, words)).replace("_", " ")[:100]


def _is_division(record: Mapping[str, Any], level: str) -> bool:
    """A city can be one too, as Berlin and Mexico City are."""
    return level in ("state", "county") or (level == "city" and record.get("place_rank", 30) <= 9)


def _level(record: Mapping[str, Any], name: str, parts: dict[str, str], tags: Mapping[str, str]) -> str:
    category, kind, rank = record.get("category") or record.get("class"), record.get("type"), record.get("place_rank")
    if category == "highway":
        return "poi" if kind in NOT_STREETS else "street"
    if category == "place":
        return PLACES.get(str(kind), "poi")
    if category != "boundary" or kind in ("protected_area", "national_park"):
        return "region" if kind == "peninsula" else "poi"
    if (rank and rank <= 4) or (kind == "disputed" and "ISO3166-1:alpha2" in tags):
        return "country"
    # The first key of an address says what the object itself is taken for, though Paris is its own suburb too.
    own = record.get("addresstype") or next(iter(parts), "")
    if own == "city" or (PLACES.get(own) in ("district", "neighborhood") and _is_town(name, parts, tags)):
        return "city"
    if rank and rank <= 9:
        return "region" if rank <= 6 and "state" not in parts else "state"
    if own in ("province", "state_district"):
        return "county" if parts.keys() & {"state", "region"} or own == "state_district" else "state"
    return PLACES.get(own) or PLACES.get(tags.get("linked_place", "")) or _BOUNDARIES.get(str(kind), "city")


def _is_town(name: str, parts: Mapping[str, str], tags: Mapping[str, str]) -> bool:
    return parts.get("city") == name or PLACES.get(tags.get("border_type", "")) == "city"


def _address(parts: dict[str, str]) -> dict[str, str]:
    address, left = {}, dict(parts)
    for level, keys in _ADDRESS.items():
        if key := next((key for key in keys if key in left), None):
            address[level] = left.pop(key)
    return address
