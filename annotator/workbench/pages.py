"""The Label, Review and Link pages. Their scripts fetch the items."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext, gettext_lazy

from annotator.gazetteer.level_names import LEVEL_NAMES
from annotator.projects.access import project_page
from annotator.projects.models import Member, Project, Role
from annotator.workbench.access import own_assignment
from annotator.workbench.post_context import links_for
from annotator.workflow.stages import PHASES

# What the link page calls each of `phases.CONTEXTS`.
CONTEXT_NAMES = {
    "event": gettext_lazy("The event"),
    "hashtags": gettext_lazy("Hashtags"),
    "urls": gettext_lazy("Links"),
    "replies": gettext_lazy("Replies"),
    "other_lms": gettext_lazy("Other places"),
    "entities": gettext_lazy("Other names"),
}
LINK_PAGE_WORDS = {"levels": LEVEL_NAMES, "contexts": CONTEXT_NAMES}


@project_page(Role.ANNOTATOR)
def label(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "workbench/label.html")


@project_page(Role.META, Role.ADMIN)
def review(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "workbench/review.html")


@project_page()
def link(request: HttpRequest, member: Member) -> HttpResponse:
    return workbench(request, member, "workbench/link.html", **LINK_PAGE_WORDS)


@login_required
def post_link(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """The page has only the masked text of a link, which may no longer lead anywhere."""
    assignment = own_assignment(request, pk, list(PHASES))
    links = links_for(assignment.member, assignment.task.post)
    if number >= len(links):
        raise Http404
    url = links[number].raw
    return HttpResponseRedirect(url if url.lower().startswith("http") else f"https://{url}")


def workbench(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    """Render a page that extends templates/workbench/base.html."""
    project = member.project
    context |= {
        "types": types_json(project),
        "guidelines": project.current_guidelines(),
        "first_visit": not member.guidelines_seen,
    }
    # The page opens the guidelines for a newcomer, so they count as seen.
    if not member.guidelines_seen:
        member.guidelines_seen = project.guidelines_version
        member.save(update_fields=["guidelines_seen"])
    return render(request, template, context)


def types_json(project: Project) -> list[dict[str, Any]]:
    """The types as static/js/types.js takes them."""
    types = []
    for code, mention_type in project.types_by_code.items():
        merged = [former for former, current in project.merged_types.items() if current == code]
        look = {"name": gettext(mention_type.name), "key": mention_type.key, "colour": mention_type.colour}
        types.append({"code": code, "merged": merged, **look})
    return types
