from typing import cast

from django.contrib.auth.decorators import login_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotator.jobs.models import Worker
from annotator.projects.access import project_page
from annotator.projects.authority import may_create_projects
from annotator.projects.models import Member, Role, User
from annotator.workflow.offers import count_waiting
from annotator.workflow.stages import PHASES, STAGES, Stage

COUNT_UP_TO = 1000
WORK = {
    Stage.LABEL: _("Mark the place names in a post."),
    Stage.REVIEW: _("Settle posts on which annotators differ."),
    Stage.LINK1: _("Find each mention on the map."),
    Stage.LINK2: _("Settle mentions on which annotators differ."),
    Stage.LINK3: _("Decide the mentions that nobody could place."),
}


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse({"database": True, "worker": Worker.listening("default")})
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)


@login_required
def home(request: HttpRequest) -> HttpResponse:
    """Someone with one project goes straight to it."""
    memberships = cast(User, request.user).memberships.filter(removed=False).select_related("project")
    if len(memberships) == 1:
        return redirect("project", memberships[0].project.slug)
    return projects(request)


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    memberships = user.memberships.filter(removed=False).select_related("project")
    return render(request, "site/projects.html", {"memberships": memberships, "may_create": may_create_projects(user)})


@project_page()
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    queues = []
    for stage, what in WORK.items():
        count = count_waiting(member, stage, COUNT_UP_TO)
        if count or member.has_role(STAGES[stage].role):
            queues.append({"stage": stage, "what": what, "phase": PHASES.get(stage), "count": count})
    context = {"queues": queues, "most": COUNT_UP_TO, "answers": member.assignments.votes().count()}
    if member.has_role(Role.ADMIN):
        annotators = [other for other in project.members.filter(removed=False) if other.has_role(Role.ANNOTATOR)]
        context["setup"] = {
            "events": project.events.exists(),
            "posts": project.posts.exists(),
            "members": len(annotators) >= project.annotators,
        }
    return render(request, "site/overview.html", context)
