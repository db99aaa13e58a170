from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.projects.access import project_page
from annotator.projects.models import Member
from annotator.reports.forms import PilotForm
from annotator.reports.pilot_comparison import comparison


@project_page()
def pilot_page(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    rounds = member.project.pilot_rounds.all()
    pilot = rounds.last() if pk is None else get_object_or_404(rounds, pk=pk)
    context = {"rounds": rounds, "round": pilot, "form": PilotForm(label_suffix="")}
    if pilot:
        context |= comparison(member, pilot)
    return render(request, "reports/pilot.html", context)
