"""An admin's pages for the team."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects import services
from annotator.projects.access import log, member_of, project_page
from annotator.projects.authority import account_named, may_bring_back, may_sign_in_as
from annotator.projects.invitations import new_invitation_path
from annotator.projects.models import Member, Role
from annotator.projects.tokens import new_sign_in_path
from annotator.site.administration.member_forms import InviteForm, MemberForm
from annotator.workflow.leases import give_up_leases


@never_cache
@project_page(Role.ADMIN)
def members(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if "withdraw" in request.POST:
        return _withdraw_invitation(request, member)
    if "bring_back" in request.POST:
        return _bring_back(request, member)
    form = InviteForm(initial={"roles": [Role.ANNOTATOR]})
    outcome: dict[str, Any] = {}
    if "link_for" in request.POST:
        outcome = _sign_in_link(request, member, _chosen_member(request, member, "link_for", removed=False))
    elif request.method == "POST":
        sent = InviteForm(request.POST, instance=Member(project=project))
        if sent.is_valid():
            outcome = _invite(request, member, sent)
        else:
            form = sent
    people = project.members.exclude(kind=Member.Kind.CROWD).select_related("user")
    context = {
        "form": form,
        "team": people.filter(removed=False),
        "former": people.filter(removed=True, user__isnull=False),
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).select_related("user").order_by("pk"),
    }
    return render(request, "projects/members.html", context | outcome)


def _posted_id(request: HttpRequest, name: str) -> int:
    try:
        return forms.IntegerField(min_value=1, max_value=2**63 - 1).clean(request.POST[name])
    except ValidationError:
        raise Http404 from None


def _chosen_member(request: HttpRequest, admin: Member, name: str, **state: bool) -> Member:
    team = admin.project.members.filter(kind=Member.Kind.TEAM, user__isnull=False, **state)
    return get_object_or_404(team, pk=_posted_id(request, name))


def _sign_in_link(request: HttpRequest, admin: Member, other: Member) -> dict[str, Any]:
    if other.user is None or not may_sign_in_as(admin, other.user):
        return {"invited": other, "link": None}
    path = new_sign_in_path(other.user, made_by=admin.user)
    log(admin, f"Made a sign-in link for {other}")
    return {"invited": other, "link": request.build_absolute_uri(path)}


@transaction.atomic
def _invite(request: HttpRequest, admin: Member, form: InviteForm) -> dict[str, Any]:
    terms = dict(form.cleaned_data)
    name = terms.pop("username")
    holder = account_named(name)
    log(admin, f"Invited {holder or name} as {', '.join(terms['roles'])}")
    if holder is None:
        return _sign_in_link(request, admin, services.add_member(admin.project, name, **terms))
    path = new_invitation_path(admin, holder, terms)
    return {"holder": holder, "link": None, "invitation_link": request.build_absolute_uri(path)}


def _withdraw_invitation(request: HttpRequest, admin: Member) -> HttpResponse:
    for invitation in admin.project.invitations.filter(pk=_posted_id(request, "withdraw")):
        invitation.delete()
        log(admin, f"Withdrew the invitation of {invitation.user}")
    return redirect("members", admin.project.slug)


def _bring_back(request: HttpRequest, admin: Member) -> HttpResponse:
    other = _chosen_member(request, admin, "bring_back")
    if other.removed and other.user and may_bring_back(admin, other.user):
        other.removed = False
        other.save(update_fields=["removed"])
        admin.project.invitations.filter(user=other.user).delete()
        log(admin, f"Brought back {other}")
    elif other.removed:
        messages.warning(request, f"{other} has an account beyond your projects. Invite them, and they can accept.")
    return redirect("members", admin.project.slug)


@project_page(Role.ADMIN)
def edit_member(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    team = member.project.members.filter(removed=False, kind=Member.Kind.TEAM)
    other = get_object_or_404(team, pk=pk)
    form = MemberForm(request.POST or None, instance=other)
    if form.is_valid():
        other.removed = "remove" in request.POST
        team_after = [*team.exclude(pk=pk), *([] if other.removed else [other])]
        admins = [person for person in team_after if person.has_role(Role.ADMIN)]
        if admins:
            _save_member(request, member, form)
            return redirect("members", member.project.slug) if member in admins else redirect("home")
        form.add_error(None, "A project needs an admin. Make someone else one first.")
    return render(request, "projects/member.html", {"form": form, "other": other})


def _save_member(request: HttpRequest, admin: Member, form: MemberForm) -> None:
    other = form.instance
    with transaction.atomic():
        form.save()
        log(admin, f"Removed {other}" if other.removed else f"Changed {other}: {', '.join(form.changed_data)}")
    give_up_leases(other)
    messages.success(request, f"Removed {other}. Their answers are kept." if other.removed else f"Saved {other}.")


class MemberSerializer(serializers.ModelSerializer):
    class Meta:
        model = Member
        fields = ["id", "name", "kind", "roles", "countries", "languages", "paused"]


@extend_schema(summary="The project's members", tags=["projects"], responses=MemberSerializer(many=True))
@api_view(["GET"])
def list_members(request: Request, slug: str) -> Response:
    project = member_of(request, slug, Role.ADMIN).project
    return Response(MemberSerializer(project.members.filter(removed=False), many=True).data)
