"""The places that a project's links lead to. Links made at different times may hold different records of one."""

from django.db.models import Max, QuerySet

from annotator.posts.bulk import among
from annotator.projects.models import Project
from annotator.workflow.models import Link
from modelserver.gazetteer.same_place import group_places
from modelserver.gazetteer.toponyms import Toponym
from modelserver.slicing import slices

LINKS_AT_ONCE = 20_000  # SQLite takes at most 32,766 parameters


def linked_places(project: Project) -> list[list[Toponym]]:
    return places_of(Link.objects.decided().filter(mention__event__project=project))


def places_of(links: QuerySet[Link]) -> list[list[Toponym]]:
    """For each place, the latest copy of each of its records, the one that stands for it first."""
    by_toponym = links.exclude(toponym_id="").values("toponym_id")
    # This is no subquery, since PostgreSQL would run it again for every link while its statistics are stale.
    latest = list(by_toponym.annotate(latest=Max("pk")).values_list("latest", flat=True))
    toponyms: list[Toponym | None] = []
    for link_ids in slices(latest, LINKS_AT_ONCE):
        toponyms += Link.objects.filter(pk__in=among(link_ids)).values_list("toponym", flat=True)
    return group_places(filter(None, toponyms))


def representatives(project: Project) -> dict[str, Toponym]:
    """By toponym id, the other record that stands for its place."""
    found = {}
    for representative, *others in linked_places(project):
        for other in others:
            found[other["id"]] = representative
    return found
