"""One interface to every gazetteer, merged by the same-place rule."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.gazetteer.entries import Area
from annotator.gazetteer.index import Index
from annotator.gazetteer.kept import Kept, adopt
from annotator.gazetteer.loaded import loaded_indexes
from annotator.gazetteer.matching import Matcher
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.osm import id_in_link
from annotator.projects.models import Event, Member, Project
from modelserver.places import Toponym, distance_km, representative, same_place

__all__ = ["Results", "adopt", "has_streets", "lookup", "reverse", "search"]


class Results(NamedTuple):
    toponyms: list[Toponym]
    notices: list[str]  # for the person searching: why a source gave nothing


def search(
    project: Project,
    query: str,
    *,
    event: Event | None = None,
    member: Member | None = None,
    online: bool = False,
    limit: int = 10,
) -> Results:
    """Best first. The event's countries and area count in a place's favour, and never rule one out.

    `member` adds their own pins that no link uses yet. Nominatim is asked only with `online`.
    """
    if toponym_id := id_in_link(query):
        toponym = lookup(project, toponym_id, member)
        return Results([toponym] if toponym else [], [])
    area = Area(event.countries, event.bbox) if event else Area()
    found = Matcher(_sources(project, member), area, limit + 3).find(query)
    found.sort(key=lambda it: (-it.score, it.toponym["id"]))
    return Results(_merged((it.toponym for it in found), limit), [])


def reverse(project: Project, lat: float, lon: float, member: Member | None = None, limit: int = 9) -> Results:
    """What is at or near a point, nearest first."""
    here = Toponym(id="", name="", level="poi", lat=lat, lon=lon, country_code="", address={})
    sources, found = _sources(project, member), []
    for km in (1, 10, 100):
        found = [toponym for source in sources for toponym in source.near(lat, lon, km, limit)]
        if len(found) >= limit:
            break
    return Results(_merged(sorted(found, key=lambda it: distance_km(here, it)), limit), [])


def lookup(project: Project, toponym_id: str, member: Member | None = None) -> Toponym | None:
    """Any toponym that `search` could have given this member. Never asks an outside service."""
    return next(filter(None, (source.get(toponym_id) for source in _sources(project, member))), None)


def has_streets(project: Project) -> bool:
    return False


def _sources(project: Project, member: Member | None) -> list[Index | Kept]:
    return [offline_index(), *loaded_indexes(project), Kept(project, member)]


def _merged(toponyms: Iterable[Toponym], limit: int) -> list[Toponym]:
    """A place that several records tell of stands where its best one stood."""
    places: list[Toponym] = []
    for toponym in toponyms:
        for n, place in enumerate(places):
            if same_place(place, toponym):
                places[n] = representative(place, toponym)
                break
        else:
            if len(places) < limit:
                places.append(toponym)
    return places
