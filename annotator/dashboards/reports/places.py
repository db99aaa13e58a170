"""Linked mentions by toponym, for the map."""

from datetime import UTC, date, datetime, time

from django.db.models import Count, Max, Q

from annotator.dashboards.reports.corpus import every_mention, links_of
from annotator.dashboards.snapshots import Figures, Report
from annotator.linking.models import Link
from annotator.projects.models import Project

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
    counts = list(links.values_list("toponym_id").annotate(n=Count("pk"), latest=Max("pk")).order_by("-n", "latest"))
    drawn = {latest: count for _, count, latest in counts[:DRAWN]}
    toponyms = dict(Link.objects.filter(pk__in=drawn).values_list("pk", "toponym"))
    fields = ("id", "name", "level", "lat", "lon")
    return {
        "mentions": sum(count for _, count, _ in counts),
        "count": len(counts),
        "places": [
            {**{name: t[name] for name in fields}, "count": n} for pk, n in drawn.items() if (t := toponyms[pk])
        ],
    }


PLACES = Report("map", _places, every_mention, 20_000)
