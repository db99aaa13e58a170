"""Places that no gazetteer has."""

import secrets
from typing import Any, NamedTuple, cast

from django.db.models import Count, QuerySet

from annotator.gazetteer.models import Place
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.project_places import keep
from annotator.gazetteer.search import reverse
from annotator.posts.models import Mention
from annotator.projects.models import Member, Project
from modelserver.gazetteer.addresses import above, town_at
from modelserver.gazetteer.toponyms import Toponym, distance_km, group_places

# Farther than this from the nearest known place, a pin is not in that place's town.
TOWN_KM = 20
_OSM_PLACE = {"city": "village", "district": "suburb", "neighborhood": "neighbourhood"}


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
    # A random number tells nothing of other people's pins, and stays unique when a release is imported elsewhere.
    number = 10**11 + secrets.randbelow(9 * 10**11)
    pin = Toponym(id=f"pin:{number}", name=name, level=level, lat=lat, lon=lon, country_code="", address={})
    # A street or building next door knows its own town, where `town_at` can only guess.
    close = [it for it in reverse(member.project, lat, lon).toponyms if distance_km(pin, it) <= 1]
    if nearest := next((it for it in close if it["level"] in ("street", "poi")), None) or town_at(
        offline_index(), lat, lon
    ):
        unknown_from = "district" if distance_km(pin, nearest) <= TOWN_KM else "county"
        pin["country_code"], pin["address"] = (
            nearest["country_code"],
            above(level, above(unknown_from, nearest["address"])),
        )
    pin["address"][level] = name
    keep(member.project, [pin], shared=False, maker=member)
    return pin


def shared_pins(project: Project) -> QuerySet[Place]:
    """Those that a link has used, unless replaced since. The others are answers on open items, so nobody's to see."""
    pinned = project.places.filter(toponym_id__startswith="pin:").values("pk")  # from the index, reading no row
    return Place.objects.filter(pk__in=pinned, shared=True, toponym__id__startswith="pin:")


def pinned_places(project: Project) -> list[PinnedPlace]:
    """The most used first. A pin whose links were all reopened or dropped has no uses."""
    # Links belong to a later app, so they are reached through their mentions.
    mentions = Mention.objects.decided().filter(event__project=project)
    linked = mentions.filter(links__retired_at=None, links__toponym_id__in=shared_pins(project).values("toponym_id"))
    uses = dict(linked.values_list("links__toponym_id").annotate(Count("id")))
    pins = list(shared_pins(project).values_list("toponym", flat=True))
    # Apart, so that a pin which nothing uses never stands for one that is used.
    groups = group_places(pin for pin in pins if pin["id"] in uses)
    groups += group_places(pin for pin in pins if pin["id"] not in uses)
    places = [PinnedPlace(group, sum(uses.get(pin["id"], 0) for pin in group)) for group in groups]
    return sorted(places, key=lambda place: -place.uses)


def replaced_pins(project: Project) -> list[ReplacedPlace]:
    by_successor: dict[str, ReplacedPlace] = {}
    replaced = project.places.filter(toponym_id__startswith="pin:", original__has_key="id").order_by("-id")
    for pin, successor in replaced.values_list("original", "toponym"):
        by_successor.setdefault(successor["id"], ReplacedPlace([], successor)).pins.append(cast(Toponym, pin))
    return [
        ReplacedPlace(group, successor) for pins, successor in by_successor.values() for group in group_places(pins)
    ]


def as_geojson(project: Project) -> dict[str, Any]:
    """Properties are OSM tags, so that JOSM opens the file as objects that are ready to check and upload."""
    features = []
    for (pin, *_), uses in pinned_places(project):
        if not uses:
            continue
        tags = {"name": pin["name"], "place": _OSM_PLACE.get(pin["level"])}
        if pin["level"] == "poi":
            tags["addr:city"] = pin["address"].get("city")
        geometry = {"type": "Point", "coordinates": [pin["lon"], pin["lat"]]}
        properties = {key: value for key, value in tags.items() if value}
        features.append({"type": "Feature", "id": pin["id"], "geometry": geometry, "properties": properties})
    return {"type": "FeatureCollection", "features": features}
