"""Places that no gazetteer has."""

import secrets
from typing import Any, NamedTuple, cast

from django.db.models import Count, QuerySet

from annotator.gazetteer.models import Place
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.project_places import add_places
from annotator.gazetteer.search import reverse
from annotator.posts.models import Mention
from annotator.projects.models import Member, Project
from modelserver.gazetteer.addresses import parts_above, town_at
from modelserver.gazetteer.same_place import group_places
from modelserver.gazetteer.toponyms import STREET_LEVELS, Toponym, distance_km

# Farther than this from the nearest known place, a pin is not in that place's town.
TOWN_KM = 20
NEXT_DOOR_KM = 1
SMALLEST_PIN_NUMBER = 10**11
_OSM_PLACE_TAGS = {"city": "village", "district": "suburb", "neighborhood": "neighbourhood"}


class PinnedPlace(NamedTuple):
    pins: list[Toponym]  # several people may have pinned it; the first pin stands for it
    uses: int  # how many mentions are linked to them

    @property
    def ids(self) -> list[str]:
        return [pin["id"] for pin in self.pins]


class ReplacedPlace(NamedTuple):
    pins: list[Toponym]
    successor: Toponym

    @property
    def ids(self) -> list[str]:
        return [pin["id"] for pin in self.pins]


def make_pin(member: Member, name: str, level: str, lat: float, lon: float) -> Toponym:
    # A random number tells nothing of other people's pins, and stays unique when a release is
    # imported elsewhere. It has twelve digits.
    number = SMALLEST_PIN_NUMBER + secrets.randbelow(9 * SMALLEST_PIN_NUMBER)
    pin = Toponym(id=f"pin:{number}", name=name, level=level, lat=lat, lon=lon, country_code="", address={})
    if neighbour := _neighbour(member.project, pin):
        first_unknown_level = "district" if distance_km(pin, neighbour) <= TOWN_KM else "county"
        shared_address = parts_above(first_unknown_level, neighbour["address"])
        pin["country_code"] = neighbour["country_code"]
        pin["address"] = parts_above(level, shared_address)
    pin["address"][level] = name
    add_places(member.project, [pin], shared=False, maker=member)
    return pin


def _neighbour(project: Project, pin: Toponym) -> Toponym | None:
    """The place that a pin takes its address from."""
    # A street or building next door knows its own town, where `town_at` can only guess.
    for place in reverse(project, pin["lat"], pin["lon"]).toponyms:
        if place["level"] in STREET_LEVELS and distance_km(pin, place) <= NEXT_DOOR_KM:
            return place
    return town_at(offline_index(), pin["lat"], pin["lon"])


def shared_pins(project: Project) -> QuerySet[Place]:
    """The pins that a link has used, unless they have been replaced since.

    The others are answers on open items, which nobody else may see.
    """
    # This subquery is answered from the index on ids, so only the pins' own rows are read.
    pinned = project.places.filter(toponym_id__startswith="pin:").values("pk")
    return Place.objects.filter(pk__in=pinned, shared=True, toponym__id__startswith="pin:")


def pinned_places(project: Project) -> list[PinnedPlace]:
    """The most used first. A pin whose links were all reopened or dropped has no uses."""
    # Links belong to a later app, so they are reached through their mentions.
    pin_ids = shared_pins(project).values("toponym_id")
    linked = Mention.objects.decided().filter(links__retired_at=None, links__toponym_id__in=pin_ids)
    counts = linked.values_list("event__project", "links__toponym_id").annotate(Count("id"))
    # With the project in the query, SQLite would start from all of its mentions and not from the pins.
    uses = {pin_id: count for project_id, pin_id, count in counts if project_id == project.pk}

    # Used and unused pins are grouped apart, so that an unused one never stands for a used one.
    pins = list(shared_pins(project).values_list("toponym", flat=True))
    groups = group_places(pin for pin in pins if pin["id"] in uses)
    groups += group_places(pin for pin in pins if pin["id"] not in uses)
    places = []
    for group in groups:
        places.append(PinnedPlace(group, sum(uses.get(pin["id"], 0) for pin in group)))
    return sorted(places, key=lambda place: -place.uses)


def replaced_pins(project: Project) -> list[ReplacedPlace]:
    rows = project.places.filter(toponym_id__startswith="pin:", original__has_key="id").order_by("-id")
    by_successor: dict[str, ReplacedPlace] = {}
    for pin, successor in rows.values_list("original", "toponym"):
        replaced = by_successor.setdefault(successor["id"], ReplacedPlace([], successor))
        replaced.pins.append(cast(Toponym, pin))
    places = []
    for pins, successor in by_successor.values():
        for group in group_places(pins):
            places.append(ReplacedPlace(group, successor))
    return places


def as_geojson(project: Project) -> dict[str, Any]:
    features = [_feature(place.pins[0]) for place in pinned_places(project) if place.uses]
    return {"type": "FeatureCollection", "features": features}


def _feature(pin: Toponym) -> dict[str, Any]:
    """Its properties are OSM tags, so that JOSM opens it as an object that is ready to check and upload."""
    tags = {"name": pin["name"], "place": _OSM_PLACE_TAGS.get(pin["level"])}
    if pin["level"] == "poi":
        tags["addr:city"] = pin["address"].get("city")
    geometry = {"type": "Point", "coordinates": [pin["lon"], pin["lat"]]}
    properties = {key: value for key, value in tags.items() if value}
    return {"type": "Feature", "id": pin["id"], "geometry": geometry, "properties": properties}
