from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from annotator.projects.models import Member, Project


def workbench(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    """Render a page that extends templates/workbench/base.html."""
    project = member.project
    context |= {
        "types": types_json(project),
        "guidelines": project.guidelines.get(version=project.guidelines_version),
        "first_visit": not member.guidelines_seen,
    }
    if not member.guidelines_seen:  # The page opens them for a newcomer.
        member.guidelines_seen = project.guidelines_version
        member.save(update_fields=["guidelines_seen"])
    return render(request, template, context)


def types_json(project: Project) -> list[dict[str, Any]]:
    """The types as static/js/types.js takes them."""
    types = []
    for code, kind in project.types_by_code.items():
        merged = [former for former in project.merged_types if project.current_type(former) == code]
        name = gettext(kind.name)
        types.append({"code": code, "name": name, "key": kind.key, "colour": kind.colour, "merged": merged})
    return types
