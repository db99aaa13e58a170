"""Places that no gazetteer has."""

import secrets
from typing import Any

from django.db.models import QuerySet

from annotator.gazetteer.addresses import above, town_at
from annotator.gazetteer.kept import keep
from annotator.gazetteer.models import Place
from annotator.gazetteer.search import reverse
from annotator.projects.models import Member, Project
from modelserver.places import Toponym, distance_km

# Farther than this from the nearest known place, a pin is not in that place's town.
TOWN_KM = 20
_OSM_PLACE = {"city": "village", "district": "suburb", "neighborhood": "neighbourhood"}


def make_pin(member: Member, name: str, level: str, lat: float, lon: float) -> Toponym:
    # A random number tells nothing of other people's pins, and stays unique when a release is imported elsewhere.
    number = 10**11 + secrets.randbelow(9 * 10**11)
    pin = Toponym(id=f"pin:{number}", name=name, level=level, lat=lat, lon=lon, country_code="", address={})
    # A street or building next door knows its own town, where `town_at` can only guess.
    close = [it for it in reverse(member.project, lat, lon).toponyms if distance_km(pin, it) <= 1]
    if nearest := next((it for it in close if it["level"] in ("street", "poi")), None) or town_at(lat, lon):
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


def as_geojson(project: Project) -> dict[str, Any]:
    """Properties are OSM tags, so that JOSM opens the file as objects that are ready to check and upload."""
    features = []
    for pin in shared_pins(project).order_by("id").values_list("toponym", flat=True):
        tags = {"name": pin["name"], "place": _OSM_PLACE.get(pin["level"])}
        if pin["level"] == "poi":
            tags["addr:city"] = pin["address"].get("city")
        geometry = {"type": "Point", "coordinates": [pin["lon"], pin["lat"]]}
        properties = {key: value for key, value in tags.items() if value}
        features.append({"type": "Feature", "id": pin["id"], "geometry": geometry, "properties": properties})
    return {"type": "FeatureCollection", "features": features}
