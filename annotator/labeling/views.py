from django.http import HttpRequest, HttpResponse

from annotator.assignments.pages import workbench
from annotator.projects.access import project_page
from annotator.projects.models import Member, Role


@project_page(Role.ANNOTATOR)
def label(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "labeling/label.html")


@project_page(Role.META, Role.ADMIN)
def review(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "labeling/review.html")
