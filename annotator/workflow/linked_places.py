"""The places that a project's links lead to. Links made at different times may hold different records of one."""

from django.db.models import Max, QuerySet

from annotator.projects.models import Project
from annotator.workflow.models import Link
from modelserver.gazetteer.same_place import group_places
from modelserver.gazetteer.toponyms import Toponym


def linked_places(project: Project) -> list[list[Toponym]]:
    return places_of(Link.objects.decided().filter(mention__event__project=project))


def places_of(links: QuerySet[Link]) -> list[list[Toponym]]:
    """For each place, the latest copy of each of its records, the one that stands for it first."""
    by_toponym = links.exclude(toponym_id="").values("toponym_id")
    latest = by_toponym.annotate(latest=Max("pk")).values("latest")
    toponyms = Link.objects.filter(pk__in=latest).values_list("toponym", flat=True)
    return group_places(filter(None, toponyms))


def representatives(project: Project) -> dict[str, Toponym]:
    """By toponym id, the other record that stands for its place."""
    found = {}
    for representative, *others in linked_places(project):
        for other in others:
            found[other["id"]] = representative
    return found
