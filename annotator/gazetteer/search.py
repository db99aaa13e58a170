"""Searching all of a project's gazetteers: the offline one, its files, its places and Nominatim."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.gazetteer import nominatim
from annotator.gazetteer.loaded_files import loaded_indexes
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.project_places import ProjectPlaces, adopt
from annotator.projects.models import Event, Member, Project
from modelserver.gazetteer import search as source_search
from modelserver.gazetteer.entries import Area, Source
from modelserver.gazetteer.osm import id_in_link
from modelserver.gazetteer.search import merged
from modelserver.gazetteer.toponyms import Toponym

__all__ = ["Results", "adopt", "has_streets", "lookup", "reverse", "search"]

NOMINATIM_RESULTS = 10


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

    `member` adds their own pins that no link uses yet. Nominatim is asked only with `online`, and
    what it finds comes on top of the `limit`.
    """
    if toponym_id := id_in_link(query):
        return _find_osm_object(project, toponym_id, online)
    area = Area(event.countries, event.bbox) if event else Area()

    online_results = None
    notices: list[str] = []
    words = query.replace("#", " ").replace("_", " ").split()
    if online and words:
        online_results, notices = _ask_nominatim(
            project, "search", q=" ".join(words), limit=NOMINATIM_RESULTS, **_viewbox(area)
        )

    project_places = ProjectPlaces(project, member)
    project_places.prefetch(query)
    sources = list(_sources(project, project_places))
    found = source_search.search(sources, query, area, limit, online_results)
    osm_records = project_places.osm_records_of(found)
    return Results(merged(found + osm_records, len(found)), notices)


def reverse(
    project: Project,
    lat: float,
    lon: float,
    member: Member | None = None,
    online: bool = False,
    limit: int = 9,
) -> Results:
    """What is at or near a point, nearest first."""
    reply = Results([], [])
    if online:
        reply = _ask_nominatim(project, "reverse", lat=f"{lat:.5f}", lon=f"{lon:.5f}")
    sources = list(_sources(project, ProjectPlaces(project, member)))
    return Results(source_search.reverse(sources, lat, lon, limit, reply.toponyms), reply.notices)


def lookup(project: Project, toponym_id: str, member: Member | None = None) -> Toponym | None:
    """Any toponym that `search` could have given this member. Never asks an outside service."""
    project_places = ProjectPlaces(project, member)
    if toponym_id.startswith("pin:"):
        return project_places.get(toponym_id)
    if toponym_id.startswith("osm:") and (toponym := nominatim.earlier_result(project, toponym_id)):
        return toponym
    return source_search.lookup(_sources(project, project_places), toponym_id)


def has_streets(project: Project) -> bool:
    files = project.gazetteers.filter(removed=False, counts__has_any_keys=["street", "poi"])
    return bool(nominatim.server_for(project)) or files.exists()


def _sources(project: Project, project_places: ProjectPlaces) -> Iterator[Source]:
    """This is lazy, so that looking up an id of the offline index takes no database query."""
    yield offline_index()
    yield from loaded_indexes(project)
    yield project_places


def _find_osm_object(project: Project, toponym_id: str, online: bool) -> Results:
    sources = _sources(project, ProjectPlaces(project, member=None))
    if toponym := source_search.lookup(sources, toponym_id):
        return Results([toponym], [])
    if not online:
        return Results([], [])
    reply = _ask_nominatim(project, "lookup", osm_ids=toponym_id.removeprefix("osm:"))
    if reply.toponyms or reply.notices:
        return reply
    missing = _("None of this project’s gazetteers has that OpenStreetMap object. You can pin the place instead.")
    return Results([], [missing])


def _ask_nominatim(project: Project, path: str, **params: Any) -> Results:
    try:
        return Results(nominatim.ask(project, path, **params), [])
    except nominatim.Unavailable as error:
        return Results([], [str(error)])


def _viewbox(area: Area) -> dict[str, str]:
    """Nominatim favours what lies in a `viewbox`. Its `countrycodes` would rule all else out."""
    bbox = area.bbox
    if not bbox and len(area.countries) == 1:
        country = offline_index().get(f"iso:{area.countries[0]}")
        bbox = country.get("bbox") if country else None
    if not bbox:
        return {}
    west, south, east, north = bbox
    if west < east and south < north:
        return {"viewbox": f"{west},{south},{east},{north}"}
    return {}
