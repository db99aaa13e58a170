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
    return _report_page(request, member, STATISTICS, EventFilter)


@project_page(Role.META, Role.ADMIN)
def inconsistencies(request: HttpRequest, member: Member) -> HttpResponse:
    return _report_page(request, member, INCONSISTENCIES, EventFilter)


@project_page(Role.META, Role.ADMIN)
def mention_map(request: HttpRequest, member: Member) -> HttpResponse:
    return _report_page(request, member, PLACES, MapFilter)


def _report_page(request: HttpRequest, member: Member, report: Report, form_class: type[EventFilter]) -> HttpResponse:
    template = f"reports/{report.name}.html"
    form = form_class(member.project, request.GET)
    if not form.is_valid():
        return render(request, template, {"form": form}, status=400)
    # The options become part of a snapshot's key, so JSON must be able to hold them.
    options = {name: str(value or "") for name, value in form.cleaned_data.items()}
    options["event"] = form.cleaned_data["event"]
    state = current(report, member.project, **options)
    return render(request, template, {"form": form, "shown": state, "figures": state.figures})
