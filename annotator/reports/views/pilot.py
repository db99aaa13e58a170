from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.projects.access import project_page
from annotator.projects.models import Member
from annotator.reports.forms import PilotForm
from annotator.reports.pilot_comparison import comparison


@project_page()
def pilot_page(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    rounds = member.project.pilot_rounds.all()
    shown = get_object_or_404(rounds, pk=pk) if pk is not None else rounds.last()
    context = {"rounds": rounds, "round": shown, "form": PilotForm(label_suffix="")}
    return render(request, "reports/pilot.html", context | (comparison(member, shown) if shown else {}))
