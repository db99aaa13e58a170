"""An admin's pages for setting a project up."""

from difflib import ndiff
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.projects import forms, services
from annotator.projects.access import log, project_page
from annotator.projects.models import Event, Member, MentionType, Project, Role, User
from annotator.projects.typesets import COLOURS


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not services.may_create_projects(user):
        raise PermissionDenied("Only the operator, or the admin of another project, can create one.")
    form = forms.NewProjectForm(request.POST or None, initial={"guidelines": services.STARTING_GUIDELINES})
    if form.is_valid():
        fields = {name: value for name, value in form.cleaned_data.items() if name != "type_set"}
        roles = Role.values if fields.pop("take_part") else [Role.ADMIN]
        with transaction.atomic():
            project = services.create_project(types=fields.pop("own_types"), **fields)
            log(services.add_member(project, user.username, roles), "Created the project")
        return redirect("project", project.slug)
    return render(request, "projects/new.html", {"form": form})


@project_page(Role.ADMIN)
def project_settings(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.SettingsForm(request.POST or None, instance=Project.objects.get(pk=member.project_id))
    return _saved(request, member, form, "settings") or render(request, "projects/settings.html", {"form": form})


@project_page(Role.ADMIN)
def events(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    event = get_object_or_404(member.project.events, pk=pk) if pk else Event(project=member.project)
    form = forms.EventForm(request.POST or None, instance=event)
    context = {"form": form, "events": member.project.events.all()}
    return _saved(request, member, form, "events") or render(request, "projects/events.html", context)


@project_page(Role.ADMIN)
def types(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    project = member.project
    new = MentionType(project=project, colour=COLOURS[len(project.types_by_code) % len(COLOURS)])
    form = forms.TypeForm(request.POST or None, instance=get_object_or_404(project.types, pk=pk) if pk else new)
    return _saved(request, member, form, "types") or render(request, "projects/types.html", {"form": form})


def _saved(request: HttpRequest, member: Member, form: ModelForm, page: str) -> HttpResponse | None:
    if not form.is_valid():
        return None
    with transaction.atomic():
        saved = form.save()
        log(member, f"Saved the {saved._meta.verbose_name} “{saved}”: {', '.join(form.changed_data) or 'no change'}")
    messages.success(request, f"Saved “{saved}”.")
    return redirect(page, member.project.slug)


@project_page()
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        if not member.has_role(Role.ADMIN):
            raise PermissionDenied("This needs the role admin.")
        form = forms.GuidelinesForm(request.POST)
        if form.is_valid():
            services.set_guidelines(project, form.cleaned_data["text"])
            log(member, f"Saved version {project.guidelines_version} of the guidelines")
            return redirect("guidelines", project.slug)
    versions = {version.version: version for version in project.guidelines.order_by("-version")}
    current, seen = versions[project.guidelines_version], versions.get(member.guidelines_seen)
    lines = ndiff(seen.text.splitlines(), current.text.splitlines()) if seen else []
    if request.method != "POST":
        form = forms.GuidelinesForm(initial={"text": current.text})
    Member.objects.filter(pk=member.pk).update(guidelines_seen=current.version)
    context = {
        "form": form,
        "current": current,
        "older": [version for version in versions.values() if version != current],
        "changes": [(line[0] == "+", line[2:]) for line in lines if line[0] in "+-" and line[2:].strip()],
    }
    return render(request, "projects/guidelines.html", context)
