"""Replacing a pin by the OpenStreetMap object that has since been found for it, and undoing that."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from annotator.gazetteer.models import Place
from annotator.gazetteer.pins import PinnedPlace, pinned_places, replaced_pins
from annotator.gazetteer.search import adopt, search
from annotator.posts.locks import lock_posts
from annotator.projects.models import Project
from annotator.workflow.links import current_links, ids_of, retire
from annotator.workflow.models import Link
from modelserver.gazetteer.osm import id_in_link
from modelserver.gazetteer.toponyms import Toponym
from modelserver.slicing import slices

BATCH = 200


def find_replacement(project: Project, pin_id: str, osm_link: str) -> tuple[PinnedPlace, Toponym]:
    """The pin and the OSM object, with nothing changed."""
    pinned = next((place for place in pinned_places(project) if pin_id in place.ids), None)
    if not pinned:
        raise ValidationError("There is no such pin. It may have been replaced already.")
    if not id_in_link(osm_link):
        raise ValidationError("Give the object’s link, such as https://www.openstreetmap.org/node/123.")
    toponyms = search(project, osm_link, online=True).toponyms
    if not toponyms:
        raise ValidationError(
            "That object could not be fetched. Load an extract that has it, or use Nominatim when it is reachable."
        )
    return pinned, toponyms[0]


def replace_pin(project: Project, pin_id: str, osm_link: str) -> tuple[Toponym, int]:
    """Returns the OSM object, and how many links now lead to it. The pin's name and id lead to it from now on."""
    pinned, toponym = find_replacement(project, pin_id, osm_link)
    adopt(project, [toponym])
    count = 0
    for pin in pinned.pins:
        # It carries the pin's id, by which an undo tells these links from those that people made to the object.
        successor = toponym.copy()
        successor["ids"] = [*toponym.get("ids", ()), pin["id"]]
        count += _relink(list(current_links(project).filter(toponym_id=pin["id"])), successor)
        # Last, so that a replacement that was cut short can be asked for again.
        _set_record(project.places.filter(toponym_id=pin["id"]), successor, original=pin)
    return toponym, count


def undo_replacement(project: Project, pin_id: str) -> tuple[Toponym, int]:
    """Returns the pin, and how many links lead to it again."""
    replaced = next((place for place in replaced_pins(project) if pin_id in place.ids), None)
    if not replaced:
        raise ValidationError("That pin is not replaced. The replacement may have been undone already.")
    count = 0
    for pin in replaced.pins:
        links = current_links(project).filter(toponym_id=replaced.successor["id"])
        count += _relink([link for link in links if link.toponym and pin["id"] in ids_of(link.toponym)], pin)
        _set_record(project.places.filter(toponym_id=pin["id"]), pin, original=None)
    return replaced.pins[0], count


def _relink(links: list[Link], toponym: Toponym) -> int:
    """The old links stay in the history. One that someone has reopened in the meantime is left alone."""
    count = 0
    for some in slices([link.pk for link in links], BATCH):
        current = Link.objects.current().filter(pk__in=some)
        with transaction.atomic():
            lock_posts(list(current.values_list("mention__post", flat=True)))
            copies = list(current)
            retire(current)
            for link in copies:
                link.pk = None
                link.toponym = toponym
                link.toponym_id = toponym["id"]
            count += len(Link.objects.bulk_create(copies))
    return count


def _set_record(places: QuerySet[Place], toponym: Toponym, original: Toponym | None) -> None:
    places.update(toponym=toponym, lat=toponym["lat"], lon=toponym["lon"], original=original)
