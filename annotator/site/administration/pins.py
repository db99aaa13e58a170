"""An admin's actions on the Gazetteers page that change links."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.gazetteer.pins import PinnedPlace
from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.models import Member, Role
from annotator.workflow.pin_replacement import find_replacement, replace_pin, undo_replacement
from annotator.workflow.reopening import reopen_unresolvable
from modelserver.gazetteer.same_place import SAME_KM
from modelserver.gazetteer.toponyms import Toponym, distance_km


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


def run_resend_unresolvable(job: Job) -> dict[str, Any]:
    # Only those decided before the job was asked for, so that running it again undoes nobody's work.
    return {"reopened": reopen_unresolvable(job.project, job.created_at, job.report)}
