"""Bringing links up to date when the gazetteers have grown."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.gazetteer.models import Place
from annotator.gazetteer.osm import id_in_link
from annotator.gazetteer.pins import PinnedPlace, pinned_places, replaced_pins
from annotator.gazetteer.search import adopt, lookup, search
from annotator.jobs.services import start
from annotator.linking.models import Link
from annotator.linking.services import link_made, retire
from annotator.posts.mentions import lock_posts
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Project, Role
from annotator.slicing import slices
from modelserver.places import SAME_KM, Toponym, distance_km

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
        count += _relink(list(links_of(project).filter(toponym_id=pin["id"])), successor)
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
        links = links_of(project).filter(toponym_id=replaced.successor["id"])
        count += _relink([link for link in links if pin["id"] in _ids_of(link)], pin)
        _set_record(project.places.filter(toponym_id=pin["id"]), pin, original=None)
    return replaced.pins[0], count


def _relink(links: list[Link], toponym: Toponym) -> int:
    """The old links stay in the history. One that someone has reopened in the meantime is left alone."""
    count = 0
    for some in slices([link.pk for link in links], BATCH):
        current = Link.objects.current().filter(pk__in=some)
        with transaction.atomic():
            list(lock_posts(list(current.values_list("mention__post", flat=True))))
            copies = list(current)
            retire(current)
            for link in copies:
                link.pk, link.toponym, link.toponym_id = None, toponym, toponym["id"]
            count += len(Link.objects.bulk_create(copies))
    return count


def _set_record(places: QuerySet[Place], toponym: Toponym, original: Toponym | None) -> None:
    places.update(toponym=toponym, lat=toponym["lat"], lon=toponym["lon"], original=original)


def _ids_of(link: Link) -> list[str]:
    return [link.toponym_id, *link.toponym.get("ids", ())] if link.toponym else []


@receiver(link_made)
def _follow_replacement(task: Any, link: Link, **_: Any) -> None:
    """A judgement may date from before a pin was replaced, or from before that was undone."""
    pin_id = next((one for one in _ids_of(link) if one.startswith("pin:")), None)
    now = lookup(task.project, pin_id) if pin_id else None
    if now and now["id"] != link.toponym_id:
        link.toponym, link.toponym_id = now, now["id"]
        link.save(update_fields=["toponym", "toponym_id"])


@project_page(Role.ADMIN)
@require_POST
def replace(request: HttpRequest, member: Member) -> HttpResponse:
    pin_id, osm_link = request.POST.get("pin", ""), request.POST.get("osm_link", "")
    try:
        if "confirmed" not in request.POST:
            return _confirmation(request, *find_replacement(member.project, pin_id, osm_link))
        toponym, count = replace_pin(member.project, pin_id, osm_link)
    except ValidationError as error:
        messages.error(request, in_words(error))
    else:
        log(member, f"Replaced {pin_id} by {toponym['id']} in {count} links")
        messages.success(request, f"The pin is now “{toponym['name']}” ({toponym['id']}). Links changed: {count}.")
    return redirect("gazetteers", member.project.slug)


def _confirmation(request: HttpRequest, pinned: PinnedPlace, toponym: Toponym) -> HttpResponse:
    pin = pinned.pins[0]
    km = distance_km(pin, toponym)
    context = {
        "pin": pin,
        "uses": pinned.uses,
        "toponym": toponym,
        "distance": f"{km * 1000:.0f} m" if km < 1 else f"{km:,.1f} km",
        "far": km > SAME_KM[pin["level"]],
    }
    return render(request, "gazetteer/replace_pin.html", context)


@project_page(Role.ADMIN)
@require_POST
def undo(request: HttpRequest, member: Member) -> HttpResponse:
    try:
        pin, count = undo_replacement(member.project, request.POST.get("pin", ""))
    except ValidationError as error:
        messages.error(request, in_words(error))
    else:
        log(member, f"Put back {pin['id']} in {count} links")
        messages.success(request, f"“{pin['name']}” is a pin again. Links changed: {count}.")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def resend(request: HttpRequest, member: Member) -> HttpResponse:
    start("resend_unresolvable", member.project, by=member)
    log(member, "Sent the unresolvable mentions round again")
    return redirect("gazetteers", member.project.slug)


def links_of(project: Project) -> QuerySet[Link]:
    return Link.objects.current().filter(mention__event__project=project)
