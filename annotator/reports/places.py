"""Linked mentions by place, for the map."""

from datetime import UTC, date, datetime, time

from django.db.models import Count, Q

from annotator.projects.models import Project
from annotator.reports.corpus import every_mention, links_of
from annotator.reports.snapshots import Figures, Report
from annotator.workflow.linked_places import linked_places

DRAWN = 5000  # the most mentioned places; more would hide one another


def posted_within(since: date | str | None, until: date | str | None, path: str = "") -> Q:
    """Both days count, in UTC. `path` leads to the post."""
    limits = {"gte": (since, time.min), "lte": (until, time.max)}
    return Q(*(
        (f"{path}posted_at__{lookup}", datetime.combine(date.fromisoformat(str(day)), hour, UTC))
        for lookup, (day, hour) in limits.items()
        if day
    ))  # fmt: skip


def _places(project: Project, event: int | None, type: str, since: str, until: str) -> Figures:
    links = links_of(project, event).exclude(toponym_id="").filter(posted_within(since, until, "mention__post__"))
    if type:
        links = links.filter(mention__type=type)
    by_id = dict(links.values_list("toponym_id").annotate(Count("pk")).order_by())
    places: list[Figures] = []
    for records in linked_places(project):
        ids = [record["id"] for record in records if record["id"] in by_id]
        if ids:
            place: Figures = {name: records[0].get(name) for name in ("name", "level", "lat", "lon")}
            # The search for its posts takes several ids, with commas between them.
            places.append(place | {"id": ",".join(ids), "count": sum(by_id[one] for one in ids)})
    places.sort(key=lambda place: -place["count"])
    return {"mentions": sum(by_id.values()), "count": len(places), "places": places[:DRAWN]}


PLACES = Report("map", _places, every_mention, 20_000)
