"""Linked mentions by place, for the map."""

from datetime import UTC, date, datetime, time

from django.db.models import Count, Q

from annotator.projects.models import Project
from annotator.reports.corpus import all_mentions, decided_links
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.linked_places import linked_places

# Only the most mentioned places are drawn, as more would hide one another.
MAX_DRAWN = 5000


def posted_within(since: date | str | None, until: date | str | None, path: str = "") -> Q:
    """Both days count, in UTC. `path` is the lookup that leads to the post."""
    lookups = {}
    if since:
        lookups[f"{path}posted_at__gte"] = _moment(since, time.min)
    if until:
        lookups[f"{path}posted_at__lte"] = _moment(until, time.max)
    return Q(**lookups)


def _moment(day: date | str, time_of_day: time) -> datetime:
    return datetime.combine(date.fromisoformat(str(day)), time_of_day, UTC)


def _places(project: Project, event: int | None, type: str, since: str, until: str) -> Figures:
    links = decided_links(project, event).exclude(toponym_id="")
    links = links.filter(posted_within(since, until, "mention__post__"))
    if type:
        links = links.filter(mention__type=type)
    count_by_id = dict(links.values_list("toponym_id").annotate(Count("pk")).order_by())

    places: list[Figures] = []
    for records in linked_places(project):
        ids = [record["id"] for record in records if record["id"] in count_by_id]
        if not ids:
            continue
        place: Figures = {name: records[0].get(name) for name in ("name", "level", "lat", "lon")}
        # The search for its posts takes several ids, with commas between them.
        place["id"] = ",".join(ids)
        place["count"] = sum(count_by_id[toponym_id] for toponym_id in ids)
        places.append(place)
    places.sort(key=lambda place: -place["count"])
    return {"mentions": sum(count_by_id.values()), "count": len(places), "places": places[:MAX_DRAWN]}


PLACES = Report("map", _places, rows=all_mentions, max_rows_on_request=20_000)
