"""OpenStreetMap objects as toponyms, from Nominatim's records and from pasted links."""

import re
from collections.abc import Mapping
from typing import Any

from modelserver.gazetteer.osm_tags import NOT_STREETS, PLACE_LEVELS, add_tag_details, kind_in_words
from modelserver.gazetteer.toponyms import Toponym

Record = Mapping[str, Any]

# Nominatim's `place_rank` of a boundary is twice its admin level. A building has the last rank.
LAST_COUNTRY_RANK = 4
LAST_REGION_RANK = 6
LAST_STATE_RANK = 9
LAST_RANK = 30
# An area on both sides of the antimeridian gets a box around the whole Earth, which says nothing.
MAX_BBOX_DEGREES = 359

_ID_LETTERS = {"node": "N", "way": "W", "relation": "R"}
_BOUNDARY_LEVELS = {"disputed": "region", "ceremonial": "county"}
# Nominatim's address keys for each of our levels, the likeliest first.
_ADDRESS_KEYS = {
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
    """The toponym id in a link to openstreetmap.org or to Nominatim's details page."""
    match = _LINK.fullmatch(text.strip())
    if not match:
        return None
    letter, number = (group for group in match.groups() if group)
    return f"osm:{letter.upper()}{number}"


def from_nominatim(record: Record) -> Toponym:
    """Read a `jsonv2` record. Raises ValueError unless it is an OSM object with a position."""
    try:
        return _read_record(record)
    except (KeyError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError("This is not Nominatim's record of an OSM object.") from error


def _read_record(record: Record) -> Toponym:
    parts = {key: str(value) for key, value in (record.get("address") or {}).items()}
    tags = {**(record.get("extratags") or {}), **(record.get("namedetails") or {})}
    name = (record.get("name") or record["display_name"].split(",")[0]).strip()
    lat = float(record["lat"])
    lon = float(record["lon"])
    level = _level(record, name, parts, tags)
    if not (abs(lat) <= 90 and abs(lon) <= 180 and name):
        raise ValueError("The record has no name, or its position is not on the Earth.")

    country = "" if level == "continent" else parts.get("country_code", "").upper()[:2]
    toponym = Toponym(
        id=f"osm:{_ID_LETTERS[record['osm_type']]}{int(record['osm_id'])}",
        name=name,
        level=level,
        lat=lat,
        lon=lon,
        country_code=country,
        address=_address(parts, level, name),
        osm_json=dict(record),
    )
    # An area's own ISO code is in its address, not its tags.
    if level == "country" and country:
        tags.setdefault("ISO3166-1:alpha2", country)
    elif _is_division(record, level):
        admin_level = record.get("place_rank", 0) // 2
        if code := parts.get(f"ISO3166-2-lvl{admin_level}"):
            tags.setdefault("ISO3166-2", code)

    category = _category(record)
    if level == "poi" and category and isinstance(record.get("type"), str):
        toponym["kind"] = kind_in_words(category, record["type"])
    add_tag_details(toponym, tags)
    if bbox := _bbox(record):
        toponym["bbox"] = bbox
    return toponym


def _category(record: Record) -> Any:
    """The object's main tag. Nominatim's older format calls it the class."""
    return record.get("category") or record.get("class")


def _is_division(record: Record, level: str) -> bool:
    """A city can be a division of its country too, as Berlin and Mexico City are."""
    if level == "city":
        return bool(record.get("place_rank", LAST_RANK) <= LAST_STATE_RANK)
    return level in ("state", "county")


def _level(record: Record, name: str, parts: dict[str, str], tags: Mapping[str, str]) -> str:
    category = _category(record)
    value = record.get("type")
    if category == "highway":
        return "poi" if value in NOT_STREETS else "street"
    if category == "place":
        return PLACE_LEVELS.get(str(value), "poi")
    if category == "boundary" and value not in ("protected_area", "national_park"):
        return _boundary_level(record, name, parts, tags)
    return "region" if value == "peninsula" else "poi"


def _boundary_level(record: Record, name: str, parts: dict[str, str], tags: Mapping[str, str]) -> str:
    boundary_type = str(record.get("type"))
    rank = record.get("place_rank") or LAST_RANK
    if rank <= LAST_COUNTRY_RANK or (boundary_type == "disputed" and "ISO3166-1:alpha2" in tags):
        return "country"

    # The first key of an address says what Nominatim takes the object itself for.
    address_type = record.get("addresstype") or next(iter(parts), "")
    if address_type == "city":
        return "city"
    # Some cities are also their own suburb, as Paris is.
    if PLACE_LEVELS.get(address_type) in ("district", "neighborhood"):
        border_level = PLACE_LEVELS.get(tags.get("border_type", ""))
        if parts.get("city") == name or border_level == "city":
            return "city"

    if rank <= LAST_REGION_RANK and "state" not in parts:
        return "region"
    if rank <= LAST_STATE_RANK:
        return "state"
    if address_type == "state_district":
        return "county"
    if address_type == "province":
        return "county" if "state" in parts or "region" in parts else "state"
    return (
        PLACE_LEVELS.get(address_type)
        or PLACE_LEVELS.get(tags.get("linked_place", ""))
        or _BOUNDARY_LEVELS.get(boundary_type, "city")
    )


def _address(parts: dict[str, str], own_level: str, name: str) -> dict[str, str]:
    address = {}
    unused = dict(parts)
    for level, keys in _ADDRESS_KEYS.items():
        for key in keys:
            if key in unused:
                address[level] = unused.pop(key)
                break
    address[own_level] = name

    # States are mostly at admin level 4. Otherwise the widest division with a code is taken.
    code_keys = [key for key in parts if key.startswith("ISO3166-2-lvl")]
    if code_keys:
        widest = min(code_keys, key=lambda key: (len(key), key))
        address["state_code"] = parts.get("ISO3166-2-lvl4", parts[widest])
    return address


def _bbox(record: Record) -> list[float] | None:
    edges = record.get("boundingbox") or ()
    if len(edges) != 4:
        return None
    south, north, west, east = map(float, edges)
    if -90 <= south <= north <= 90 and -180 <= west <= east <= 180 and east - west < MAX_BBOX_DEGREES:
        return [west, south, east, north]
    return None
