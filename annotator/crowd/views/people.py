"""The page of people's work, on which an admin pauses someone or sets their work aside."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.crowd import suspension
from annotator.crowd.models import Participant, Rule
from annotator.crowd.participation import sign_out_everywhere
from annotator.crowd.performance import PAGE_SIZE, RECENT_ANSWERS, performances
from annotator.projects.access import log, project_page
from annotator.projects.authority import may_sign_in_as
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Role
from annotator.projects.tokens import new_sign_in_path
from annotator.workflow.models import Assignment


@never_cache
@project_page(Role.ADMIN)
def people_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    query = request.GET.get("q", "").strip().replace("\0", "")
    participations = Participant.objects.filter(member=OuterRef("pk"))
    has_worked = Exists(Assignment.objects.filter(member=OuterRef("pk")))
    people = project.members.filter(has_worked | Exists(participations))
    if query:
        people = people.filter(Q(name__icontains=query) | Exists(participations.filter(external_id__icontains=query)))
    people = people.select_related("set_aside").prefetch_related("participations")
    paused_first = people.annotate(is_working=Q(paused="")).order_by("is_working", "-kind", "pk")
    page = Paginator(paused_first, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "records": performances(member, list(page)),
        "query": query,
        "recent": RECENT_ANSWERS,
        "job": project.jobs.filter(kind="set_aside").order_by("pk").last(),
        "rule": Rule.objects.filter(project=project).first(),
    }
    return render(request, "crowd/people.html", context)


@never_cache
@require_POST
@project_page(Role.ADMIN)
def change_person(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=pk)
    action = request.POST.get("action", "")
    if action == "link" and person.kind == Member.Kind.CROWD and person.user and may_sign_in_as(member, person.user):
        log(member, f"Made a sign-in link for {person}")
        sign_out_everywhere(person.user)
        link = request.build_absolute_uri(new_sign_in_path(person.user, made_by=member.user))
        return render(request, "crowd/link.html", {"person": person, "link": link})
    try:
        done = _change_standing(action, person, member)
    except Conflict as refusal:
        messages.error(request, str(refusal))
    else:
        log(member, done)
        messages.success(request, f"{done}.")
    return redirect("people", member.project.slug)


def _change_standing(action: str, person: Member, admin: Member) -> str:
    """Returns what was done, in words."""
    match action:
        case "pause":
            suspension.pause(person, suspension.BY_AN_ADMIN)
            return f"Paused {person}"
        case "resume":
            suspension.resume(person)
            return f"Let {person} go on"
        case "set_aside":
            suspension.set_aside(person, admin)
            return f"Set aside the work of {person}"
        case "undo":
            suspension.undo_set_aside(person, admin)
            return f"Asked for the work of {person} to be restored"
    raise Conflict(f"That cannot be done for {person}.")
