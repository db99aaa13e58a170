from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from annotator.projects.models import Member


def workbench(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    """Render a page that extends templates/workbench/base.html."""
    project = member.project
    context |= {
        "types": [{"code": t.code, "name": gettext(t.name), "key": t.key} for t in project.types_by_code.values()],
        "guidelines": project.guidelines.get(version=project.guidelines_version),
        "first_visit": not member.guidelines_seen,
    }
    if not member.guidelines_seen:  # The page opens them for a newcomer.
        member.guidelines_seen = project.guidelines_version
        member.save(update_fields=["guidelines_seen"])
    return render(request, template, context)
