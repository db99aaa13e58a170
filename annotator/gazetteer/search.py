"""One interface to every gazetteer, merged by the same-place rule."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.gazetteer import nominatim
from annotator.gazetteer.loaded_files import loaded_indexes
from annotator.gazetteer.offline import offline_index
from annotator.gazetteer.project_places import Kept, adopt
from annotator.projects.models import Event, Member, Project
from modelserver.gazetteer.entries import Area, point
from modelserver.gazetteer.geonames import distinct
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.osm import id_in_link
from modelserver.gazetteer.query_matching import Matcher, best_first
from modelserver.gazetteer.toponyms import Toponym, distance_km, representative, same_place

__all__ = ["Results", "adopt", "has_streets", "lookup", "merged", "reverse", "search"]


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

    `member` adds their own pins that no link uses yet. Nominatim is asked only with `online`, and what it
    finds comes on top of the `limit`.
    """
    if toponym_id := id_in_link(query):
        return _linked_to(project, toponym_id, online)
    area, kept = Area(event.countries, event.bbox) if event else Area(), Kept(project, member)
    matcher = Matcher(_sources(project, kept), area, limit + 3)
    found, notices = best_first(matcher.find(query)), list[str]()
    if online and (words := " ".join(query.replace("#", " ").replace("_", " ").split())):
        toponyms, notices = _online(project, "search", q=words, limit=10, **_viewbox(area))
        found, limit = best_first(found[:limit] + matcher.found_elsewhere(query, toponyms)), limit + len(toponyms)
    places = merged((it.toponym for it in found), limit)
    return Results(merged([*places, *kept.known_as(places)], len(places)), notices)


def reverse(
    project: Project, lat: float, lon: float, member: Member | None = None, online: bool = False, limit: int = 9
) -> Results:
    """What is at or near a point, nearest first."""
    here = point(lat, lon)
    sources, found = _sources(project, Kept(project, member)), []
    for km in (1, 10, 100):
        found = [toponym for source in sources for toponym in source.near(lat, lon, km, limit)]
        if len(found) >= limit:
            break
    at, notices = _online(project, "reverse", lat=f"{lat:.5f}", lon=f"{lon:.5f}") if online else Results([], [])
    return Results(merged([*at, *sorted(found, key=lambda it: distance_km(here, it))], limit), notices)


def lookup(project: Project, toponym_id: str, member: Member | None = None) -> Toponym | None:
    """Any toponym that `search` could have given this member. Never asks an outside service."""
    shown = nominatim.shown(project, toponym_id) if toponym_id.startswith("osm:") else None
    return shown or _held(project, toponym_id, member)


def has_streets(project: Project) -> bool:
    loaded = project.gazetteers.filter(removed=False, counts__has_any_keys=["street", "poi"])
    return bool(nominatim.server_for(project)) or loaded.exists()


def _sources(project: Project, kept: Kept) -> list[Index | Kept]:
    return [offline_index(), *loaded_indexes(project), kept]


def _held(project: Project, toponym_id: str, member: Member | None = None) -> Toponym | None:
    return next(filter(None, (source.get(toponym_id) for source in _sources(project, Kept(project, member)))), None)


def _linked_to(project: Project, toponym_id: str, online: bool) -> Results:
    if toponym := _held(project, toponym_id):
        return Results([toponym], [])
    if not online:
        return Results([], [])
    toponyms, notices = _online(project, "lookup", osm_ids=toponym_id.removeprefix("osm:"))
    missing = _("None of this project’s gazetteers has that OpenStreetMap object. You can pin the place instead.")
    return Results(toponyms, notices or ([] if toponyms else [missing]))


def _online(project: Project, path: str, **params: Any) -> Results:
    try:
        return Results(nominatim.ask(project, path, **params), [])
    except nominatim.Unavailable as why:
        return Results([], [str(why)])


def _viewbox(area: Area) -> dict[str, str]:
    """It favours what lies inside, where `countrycodes` would rule all else out."""
    country = offline_index().get(f"iso:{area.countries[0]}") if len(area.countries) == 1 else None
    bbox = area.bbox or (country.get("bbox") if country else None)
    return {"viewbox": ",".join(map(str, bbox))} if bbox and bbox[0] < bbox[2] and bbox[1] < bbox[3] else {}


def merged(toponyms: Iterable[Toponym], limit: int) -> list[Toponym]:
    """A place that several records tell of stands where its best one stood."""
    places: list[Toponym] = []
    for toponym in toponyms:
        for n, place in enumerate(places):
            if same_place(place, toponym):
                places[n] = _as_one(place, toponym)
                break
        else:
            if len(places) < limit:
                places.append(toponym)
    return places


def _as_one(a: Toponym, b: Toponym) -> Toponym:
    """An imported OSM record may know the place only as Ελλάς, so it takes the other's names too."""
    kept = representative(a, b).copy()
    if a["id"] != b["id"]:
        names = [a["name"], b["name"], *a.get("names", ()), *b.get("names", ())]
        kept["names"] = distinct(names, kept["name"])[:10]
        if population := a.get("population") or b.get("population"):
            kept.setdefault("population", population)
        if kinds := [kind for it in (kept, a, b) if (kind := it.get("kind"))]:
            kept["kind"] = min(kinds, key=lambda kind: kind.endswith("building"))
    return kept
