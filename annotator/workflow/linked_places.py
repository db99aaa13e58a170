"""The places that a project's links lead to. Links made at different times may hold different records of one."""

from django.db.models import Max

from annotator.projects.models import Project
from annotator.workflow.models import Link
from modelserver.gazetteer.toponyms import Toponym, group_places
from modelserver.slicing import slices


def linked_places(project: Project) -> list[list[Toponym]]:
    """For each place, the latest copy of each of its records, the one that stands for it first."""
    links = Link.objects.decided().filter(mention__event__project=project).exclude(toponym_id="")
    latest = list(links.values("toponym_id").annotate(latest=Max("pk")).values_list("latest", flat=True))
    toponyms: list[Toponym] = []
    for some in slices(latest):
        toponyms += filter(None, Link.objects.filter(pk__in=some).values_list("toponym", flat=True))
    return group_places(toponyms)


def representatives(project: Project) -> dict[str, Toponym]:
    """By toponym id, the other record that stands for its place."""
    found = {}
    for representative, *others in linked_places(project):
        for other in others:
            found[other["id"]] = representative
    return found
