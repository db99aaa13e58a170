"""Searching several gazetteers at once. Records of the same place are merged into one result."""

from collections.abc import Iterable, Sequence

from modelserver.gazetteer.alternate_names import distinct
from modelserver.gazetteer.entries import Area, Source
from modelserver.gazetteer.query_matching import Matcher, best_first
from modelserver.gazetteer.same_place import representative, same_place
from modelserver.gazetteer.toponyms import Toponym, distance_km, point

# Each source is asked for a few more than are wanted, because some will be merged.
SPARE_HITS = 3
REVERSE_RADII_KM = (1, 10, 100)
MAX_MERGED_NAMES = 10


def search(
    sources: Sequence[Source],
    query: str,
    area: Area,
    limit: int = 10,
    online_results: list[Toponym] | None = None,
) -> list[Toponym]:
    """Best first. The area counts in a place's favour, and never rules one out.

    `online_results` are an online service's answers to the same query. They are ranked among the
    others, and come on top of the `limit`.
    """
    matcher = Matcher(sources, area, limit + SPARE_HITS)
    matches = best_first(matcher.find(query))
    if online_results is not None:
        matches = best_first(matches[:limit] + matcher.score_online_results(query, online_results))
        limit += len(online_results)
    return merged((match.toponym for match in matches), limit)


def reverse(
    sources: Sequence[Source],
    lat: float,
    lon: float,
    limit: int = 9,
    online_results: Sequence[Toponym] = (),
) -> list[Toponym]:
    """What is at or near a point: the `online_results`, and then the nearest first."""
    nearby: list[Toponym] = []
    for radius_km in REVERSE_RADII_KM:
        nearby = []
        for source in sources:
            nearby += source.near(lat, lon, radius_km, limit)
        if len(nearby) >= limit:
            break
    here = point(lat, lon)
    nearby.sort(key=lambda toponym: distance_km(here, toponym))
    return merged([*online_results, *nearby], limit)


def lookup(sources: Iterable[Source], toponym_id: str) -> Toponym | None:
    """The record of the first source that has one."""
    for source in sources:
        if toponym := source.get(toponym_id):
            return toponym
    return None


def merged(toponyms: Iterable[Toponym], limit: int) -> list[Toponym]:
    """One toponym for each of the first `limit` places, at the position of its first record."""
    places: list[Toponym] = []
    for toponym in toponyms:
        for position, place in enumerate(places):
            if same_place(place, toponym):
                places[position] = _merge_records(place, toponym)
                break
        else:
            if len(places) < limit:
                places.append(toponym)
    return places


def _merge_records(first: Toponym, second: Toponym) -> Toponym:
    place = representative(first, second).copy()
    if first["id"] == second["id"]:
        return place

    # An imported OSM record may know the place only as Ελλάς, so it takes the other's names too.
    names = [first["name"], second["name"], *first.get("names", ()), *second.get("names", ())]
    place["names"] = distinct(names, place["name"])[:MAX_MERGED_NAMES]

    if population := first.get("population") or second.get("population"):
        place.setdefault("population", population)

    # "hospital" says more than "building" does.
    kinds = [record["kind"] for record in (place, first, second) if record.get("kind")]
    if kinds:
        place["kind"] = min(kinds, key=lambda kind: kind.endswith("building"))
    return place
