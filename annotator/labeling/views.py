from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.projects.access import project_page
from annotator.projects.models import Member, Role


@project_page(Role.ANNOTATOR)
def label(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "labeling/label.html")


@project_page(Role.META, Role.ADMIN)
def review(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "labeling/review.html")
