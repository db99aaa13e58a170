"""The same-place rule: when two toponyms, perhaps of different gazetteers, are records of one place."""

import math
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.fuzz import ratio

from modelserver.gazetteer.toponyms import (
    KM_PER_DEGREE,
    SOVEREIGN,
    STREET_LEVELS,
    Toponym,
    all_ids,
    all_names,
    distance_km,
    source,
)
from modelserver.text.names import core_words, name_key, spelled_out

PIN_KM = 0.25
# Two points of one name may be two branches of a shop, so they have to be closer than a point and
# a building.
NODE_KM = 0.05
STREET_KM = 30
# How far apart two gazetteers may put the middle of one place.
SAME_KM = {
    "continent": 5000,
    "region": 2000,
    "country": 2000,
    "state": 400,
    "county": 60,
    "city": 20,
    "district": 10,
    "neighborhood": 3,
    "street": 2,
    "poi": 1,
}
MIN_NAME_SIMILARITY = 80  # out of 100
STOP_KINDS = ("stop", "stop position", "platform")


def same_place(a: Toponym, b: Toponym) -> bool:
    if not set(all_ids(a)).isdisjoint(all_ids(b)):
        return True
    if source(a) == source(b) == "pin":
        return distance_km(a, b) <= PIN_KM and _similar_names(a["name"], b["name"])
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
    """Of two records of one place, the one that stands for it: OSM's, or else the first."""
    return b if source(b) == "osm" and source(a) != "osm" else a


def group_places(toponyms: Iterable[Toponym]) -> list[list[Toponym]]:
    """The records of each place, with its representative first. The order given makes no difference.

    A record is compared only with the first of each group, so that a row of places that are each
    near the next does not become one place.
    """
    groups: list[list[Toponym]] = []
    groups_by_key: dict[str, list[int]] = defaultdict(list)
    for toponym in sorted(toponyms, key=_osm_first_pins_last):
        keys = _blocking_keys(toponym)
        candidates: set[int] = set()
        for key in keys:
            candidates.update(groups_by_key[key])
        for number in sorted(candidates):
            if same_place(groups[number][0], toponym):
                groups[number].append(toponym)
                break
        else:
            for key in keys:
                groups_by_key[key].append(len(groups))
            groups.append([toponym])
    return groups


def _osm_first_pins_last(toponym: Toponym) -> tuple[bool, bool, str]:
    return source(toponym) != "osm", source(toponym) == "pin", toponym["id"]


def _blocking_keys(toponym: Toponym) -> set[str]:
    """Two records of one place share at least one of these, so no other pair need be compared."""
    keys = {f"{toponym['level']} {stem}" for stem in _stems(toponym)}
    keys.update(all_ids(toponym))
    if source(toponym) == "pin":
        latitude_band = math.floor(toponym["lat"] * KM_PER_DEGREE / PIN_KM)
        keys |= {f"pins {latitude_band}", f"pins {latitude_band + 1}"}
    return keys


def _similar_names(name_a: str, name_b: str) -> bool:
    """A typo or an added word is allowed, but Camp 1 is not Camp 2."""
    words_a = spelled_out(name_key(name_a))
    words_b = spelled_out(name_key(name_b))
    if _numbers_and_letters(words_a) != _numbers_and_letters(words_b):
        return False
    shorter, longer = sorted((set(words_a), set(words_b)), key=len)
    if len(shorter) > 1 and shorter <= longer:
        return True
    # Shared words are left out. Otherwise two long names would be similar though one had East
    # where the other had West.
    only_a = "".join(word for word in words_a if word not in words_b)
    only_b = "".join(word for word in words_b if word not in words_a)
    return ratio(only_a, only_b) >= MIN_NAME_SIMILARITY


def _numbers_and_letters(words: list[str]) -> set[str]:
    """The words that tell neighbours apart, as in Camp 1 and Block B."""
    return {word for word in words if len(word) == 1 or any(map(str.isdecimal, word))}


def _mapped_twice(a: Toponym, b: Toponym) -> bool:
    """OSM often has a place both as a point and as an outline: a hospital, and its building."""
    if a["level"] == "street" or not _compatible_kinds(a.get("kind", ""), b.get("kind", "")):
        return False
    a_is_node = a["id"].startswith("osm:N")
    b_is_node = b["id"].startswith("osm:N")
    if a_is_node and not b_is_node and _in_bbox_of(b, a):
        return True
    if b_is_node and not a_is_node and _in_bbox_of(a, b):
        return True
    max_km = NODE_KM if a_is_node and b_is_node else PIN_KM
    return a["level"] == "poi" and distance_km(a, b) <= max_km


def _compatible_kinds(kind_a: str, kind_b: str) -> bool:
    # A stop is often named after the place beside it, so it matches only another stop.
    if kind_a.endswith(STOP_KINDS) or kind_b.endswith(STOP_KINDS):
        return kind_a.endswith(STOP_KINDS) and kind_b.endswith(STOP_KINDS)
    if not kind_a or not kind_b:
        return True
    # A building may hold anything.
    return kind_a == kind_b or kind_a.endswith("building") or kind_b.endswith("building")


def _in_bbox_of(outline: Toponym, node: Toponym) -> bool:
    bbox = outline.get("bbox", [])
    if len(bbox) != 4:
        return False
    west, south, east, north = bbox
    return west <= node["lon"] <= east and south <= node["lat"] <= north


def _across_a_border(a: Toponym, b: Toponym) -> bool:
    """Neighbours can share a name, as the two Congos and the two Niagara Falls do."""
    country_a = SOVEREIGN.get(a["country_code"], a["country_code"])
    country_b = SOVEREIGN.get(b["country_code"], b["country_code"])
    return bool(country_a and country_b) and country_a != country_b


def _stems(toponym: Toponym) -> set[str]:
    """Type words count only for small places: Harris is Harris County, but City Hall is not Town Hall."""
    words_of = spelled_out if toponym["level"] in STREET_LEVELS else core_words
    stems = {"".join(words_of(name_key(name))) for name in all_names(toponym)}
    return stems - {""}


def _town(toponym: Toponym) -> str:
    return name_key(toponym["address"].get("city", ""))
