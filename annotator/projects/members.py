"""An admin's pages for the team."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects import services
from annotator.projects.access import log, member_of, project_page
from annotator.projects.authority import may_sign_in_as
from annotator.projects.member_forms import InviteForm, MemberForm
from annotator.projects.models import Member, Role
from annotator.projects.tokens import new_sign_in_path


@never_cache
@project_page(Role.ADMIN)
def members(request: HttpRequest, member: Member) -> HttpResponse:
    project, invited, link = member.project, None, None
    form = InviteForm(request.POST or None, initial={"roles": [Role.ANNOTATOR]})
    if request.POST.get("link_for", "").isdecimal():
        invited = get_object_or_404(project.members, pk=request.POST["link_for"], removed=False)
    elif form.is_valid():
        invited = services.add_member(project, **form.cleaned_data)
        log(member, f"Invited {invited} as {', '.join(invited.roles)}")
    if invited:
        form = InviteForm(initial={"roles": [Role.ANNOTATOR]})
        if invited.user and may_sign_in_as(member, invited.user):
            link = request.build_absolute_uri(new_sign_in_path(invited.user))
            log(member, f"Made a sign-in link for {invited}")
    team = project.members.filter(removed=False).exclude(kind=Member.Kind.CROWD).select_related("user")
    return render(request, "projects/members.html", {"form": form, "team": team, "invited": invited, "link": link})


@project_page(Role.ADMIN)
def edit_member(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    team = member.project.members.filter(removed=False, kind=Member.Kind.TEAM)
    other = get_object_or_404(team, pk=pk)
    form = MemberForm(request.POST or None, instance=other)
    if form.is_valid():
        other.removed = "remove" in request.POST
        admins = [m for m in [*team.exclude(pk=pk), other] if m.has_role(Role.ADMIN) and not m.removed]
        if admins:
            with transaction.atomic():
                form.save()
                log(member, f"Removed {other}" if other.removed else f"Changed {other}: {', '.join(form.changed_data)}")
            services.member_changed.send(Member, member=other)
            messages.success(
                request, f"Removed {other}. Their answers are kept." if other.removed else f"Saved {other}."
            )
            return redirect("members", member.project.slug) if member in admins else redirect("home")
        form.add_error(None, "A project needs an admin. Make someone else one first.")
    return render(request, "projects/member.html", {"form": form, "other": other})


class MemberSerializer(serializers.ModelSerializer):
    class Meta:
        model = Member
        fields = ["id", "name", "kind", "roles", "countries", "languages", "paused"]


@extend_schema(summary="The project's members", tags=["projects"], responses=MemberSerializer(many=True))
@api_view(["GET"])
def list_members(request: Request, slug: str) -> Response:
    project = member_of(request, slug, Role.ADMIN).project
    return Response(MemberSerializer(project.members.filter(removed=False), many=True).data)
