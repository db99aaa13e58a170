"""Bringing links up to date when the gazetteers have grown."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.gazetteer.osm import id_in_link
from annotator.gazetteer.pins import shared_pins
from annotator.gazetteer.search import adopt, lookup, search
from annotator.jobs.services import start
from annotator.linking.models import Link
from annotator.linking.services import link_made, retire
from annotator.posts.mentions import lock_posts
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Project, Role
from modelserver.places import Toponym

BATCH = 200


def replace_pin(project: Project, pin_id: str, osm_link: str) -> tuple[Toponym, int]:
    """Returns the OSM object, and how many links now lead to it. The pin's name and id lead to it from now on."""
    pin = shared_pins(project).filter(toponym_id=pin_id.replace("\0", ""))
    if not pin.exists():
        raise ValidationError("There is no such pin. It may have been replaced already.")
    if not id_in_link(osm_link):
        raise ValidationError("Give the object’s link, such as https://www.openstreetmap.org/node/123.")
    toponyms = search(project, osm_link, online=True).toponyms
    if not toponyms:
        raise ValidationError(
            "That object could not be fetched. Load an extract that has it, or use Nominatim when it is reachable."
        )
    toponym, count = toponyms[0], 0
    adopt(project, [toponym])
    links = links_of(project).filter(toponym_id=pin_id)
    while posts := list(links.values_list("mention__post", flat=True)[:BATCH]):
        with transaction.atomic():
            list(lock_posts(posts))
            batch = list(links.filter(mention__post__in=posts))
            retire(Link.objects.filter(pk__in=[link.pk for link in batch]))
            for link in batch:
                link.pk, link.toponym, link.toponym_id = None, toponym, toponym["id"]
            count += len(Link.objects.bulk_create(batch))
    # Last, so that a replacement that was cut short can be asked for again.
    pin.update(toponym=toponym | {"ids": [*toponym.get("ids", ()), pin_id]}, lat=toponym["lat"], lon=toponym["lon"])
    return toponym, count


@receiver(link_made)
def _follow_replacement(task: Any, link: Link, **_: Any) -> None:
    """Judgements made before a pin was replaced still name it."""
    now = lookup(task.project, link.toponym_id) if link.toponym_id.startswith("pin:") else None
    if now and now["id"] != link.toponym_id:
        link.toponym, link.toponym_id = now, now["id"]
        link.save(update_fields=["toponym", "toponym_id"])


@project_page(Role.ADMIN)
@require_POST
def replace(request: HttpRequest, member: Member) -> HttpResponse:
    pin_id = request.POST.get("pin", "")
    try:
        toponym, count = replace_pin(member.project, pin_id, request.POST.get("osm_link", ""))
    except ValidationError as error:
        messages.error(request, in_words(error))
    else:
        log(member, f"Replaced {pin_id} by {toponym['id']} in {count} links")
        messages.success(request, f"The pin is now “{toponym['name']}” ({toponym['id']}). Links changed: {count}.")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def resend(request: HttpRequest, member: Member) -> HttpResponse:
    start("resend_unresolvable", member.project, by=member)
    log(member, "Sent the unresolvable mentions round again")
    return redirect("gazetteers", member.project.slug)


def links_of(project: Project) -> QuerySet[Link]:
    return Link.objects.current().filter(mention__event__project=project)
