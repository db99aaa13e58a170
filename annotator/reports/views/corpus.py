from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.projects.access import project_page
from annotator.projects.models import Member, Role
from annotator.reports.forms import EventFilter, MapFilter
from annotator.reports.inconsistencies import INCONSISTENCIES
from annotator.reports.places import PLACES
from annotator.reports.snapshots import Report, current
from annotator.reports.statistics import STATISTICS


@project_page(Role.META, Role.ADMIN)
def statistics(request: HttpRequest, member: Member) -> HttpResponse:
    return _filtered(request, member, STATISTICS, EventFilter)


@project_page(Role.META, Role.ADMIN)
def inconsistencies(request: HttpRequest, member: Member) -> HttpResponse:
    return _filtered(request, member, INCONSISTENCIES, EventFilter)


@project_page(Role.META, Role.ADMIN)
def mention_map(request: HttpRequest, member: Member) -> HttpResponse:
    return _filtered(request, member, PLACES, MapFilter)


def _filtered(request: HttpRequest, member: Member, report: Report, filters: type[EventFilter]) -> HttpResponse:
    form = filters(member.project, request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        options = {name: value if name == "event" else str(value or "") for name, value in form.cleaned_data.items()}
        shown = current(report, member.project, **options)
        context |= {"shown": shown, "figures": shown.figures}
    return render(request, f"reports/{report.name}.html", context, status=200 if form.is_valid() else 400)
