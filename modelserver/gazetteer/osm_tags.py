"""What an OpenStreetMap object's tags say of it, whether they come from Nominatim or from an extract."""

import re
from collections.abc import Mapping

from modelserver.gazetteer.alternate_names import distinct
from modelserver.gazetteer.toponyms import SOVEREIGN, STREET_LEVELS, Toponym

MAX_NAMES = 8
MAX_KIND_LENGTH = 100
# Our level for each value of the `place` tag.
PLACE_LEVELS = {
    "continent": "continent",
    **dict.fromkeys(("region", "archipelago"), "region"),
    "country": "country",
    **dict.fromkeys(("state", "province"), "state"),
    **dict.fromkeys(("county", "district"), "county"),
    **dict.fromkeys(("municipality", "city", "town", "village", "hamlet"), "city"),
    **dict.fromkeys(("borough", "city_district"), "district"),
    **dict.fromkeys(("suburb", "quarter", "neighbourhood"), "neighborhood"),
}
# Values of the `highway` tag.
NOT_STREETS = {"bus_stop", "motorway_junction", "services", "rest_area", "platform", "elevator", "trailhead"}
_NAME_TAGS = ("name:en", "name:ar", "name", "int_name", "short_name", "alt_name", "official_name", "loc_name")
# The tags that say what a point of interest is, the most telling first.
_KIND_TAGS = (
    "amenity",
    "healthcare",
    "emergency",
    "aeroway",
    "tourism",
    "leisure",
    "shop",
    "office",
    "craft",
    "historic",
    "military",
    "highway",
    "railway",
    "public_transport",
    "waterway",
    "water",
    "natural",
    "man_made",
    "power",
    "place",
    "boundary",
    "landuse",
    "building",
)


def add_tag_details(toponym: Toponym, tags: Mapping[str, str]) -> None:
    """Add the kind, other names, other ids and population that the tags give."""
    if toponym["level"] == "poi":
        for tag in _KIND_TAGS:
            if tags.get(tag):
                toponym.setdefault("kind", kind_in_words(tag, tags[tag]))
                break
    if names := _other_names(toponym, tags):
        toponym["names"] = names
    if ids := _other_ids(toponym["level"], tags):
        toponym["ids"] = ids
    if re.fullmatch(r"[0-9]{1,10}", str(tags.get("population"))):
        toponym["population"] = int(tags["population"])


def kind_in_words(tag: str, value: str) -> str:
    value = value.partition(";")[0]
    # Some values say little without their tag: building=yes, railway=station, shop=clothes.
    if value == "yes":
        words = str(tag)
    elif tag == "railway":
        words = f"{tag} {value}"
    elif tag in ("shop", "office", "building"):
        words = f"{value} {tag}"
    else:
        words = value
    return words.replace("_", " ")[:MAX_KIND_LENGTH]


def _other_names(toponym: Toponym, tags: Mapping[str, str]) -> list[str]:
    names = []
    for tag in _NAME_TAGS:
        names += tags.get(tag, "").split(";")
    # A street's or a shop's Wikipedia article is often about its namesake or its chain.
    if toponym["level"] not in STREET_LEVELS:
        title = tags.get("wikipedia", "").partition(":")[2]
        names.append(re.split(r"[,،(]", title)[0].strip())
    return distinct(names, toponym["name"])[:MAX_NAMES]


def _other_ids(level: str, tags: Mapping[str, str]) -> list[str]:
    scheme_by_tag = {"wikidata": "wikidata", "geonames:id": "geonames"}
    if level not in STREET_LEVELS:
        scheme_by_tag["ISO3166-2"] = "iso"
    # Some capitals and embassies are tagged with a country's code, which is no id of theirs.
    is_territory = level == "state" and tags.get("ISO3166-1:alpha2") in SOVEREIGN
    if level == "country" or is_territory:
        scheme_by_tag["ISO3166-1:alpha2"] = "iso"
    return [f"{scheme}:{tags[tag]}" for tag, scheme in scheme_by_tag.items() if tags.get(tag)]
