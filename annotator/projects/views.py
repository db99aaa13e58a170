"""An admin's pages for setting a project up."""

from difflib import ndiff
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language

from annotator.projects import forms, services
from annotator.projects.access import log, project_page
from annotator.projects.authority import may_create_projects
from annotator.projects.guidelines import STARTING_GUIDELINES, set_guidelines, starting_translations
from annotator.projects.models import Event, Guidelines, Member, Role, User


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not may_create_projects(user):
        raise PermissionDenied("Only the operator, or the admin of another project, can create one.")
    form = forms.NewProjectForm(
        request.POST or None,
        initial={"guidelines": STARTING_GUIDELINES},
        translations=starting_translations(),
    )
    if form.is_valid():
        given = form.cleaned_data
        fields = {name: given[name] for name in form.Meta.fields}
        roles = Role.values if given["take_part"] else [Role.ADMIN]
        with transaction.atomic():
            project = services.create_project(
                types=given["own_types"], guidelines=given["guidelines"], translations=form.translations(), **fields
            )
            log(services.add_member(project, user.username, roles), "Created the project")
        return redirect("project", project.slug)
    return render(request, "projects/new.html", {"form": form})


@project_page(Role.ADMIN)
def events(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    event = get_object_or_404(member.project.events, pk=pk) if pk else Event(project=member.project)
    form = forms.EventForm(request.POST or None, instance=event)
    if form.is_valid():
        save_form(request, member, form)
        return redirect("events", member.project.slug)
    return render(request, "projects/events.html", {"form": form, "events": member.project.events.all()})


@transaction.atomic
def save_form(request: HttpRequest, member: Member, form: ModelForm) -> None:
    """Save a valid form, log what changed, and tell the admin."""
    saved = form.save()
    changed = ", ".join(form.changed_data) or "no change"
    log(member, f"Saved the {saved._meta.verbose_name} “{saved}”: {changed}")
    messages.success(request, f"Saved “{saved}”.")


@project_page()
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    versions = list(project.guidelines.order_by("-version"))
    current = versions[0]
    form = forms.GuidelinesForm(
        request.POST or None,
        initial={"text": current.text, "version": current.version},
        translations=current.translations,
    )
    if request.method == "POST" and not member.has_role(Role.ADMIN):
        raise PermissionDenied("This needs the role admin.")
    if form.is_valid():
        set_guidelines(project, form.cleaned_data["text"], form.translations())
        log(member, f"Saved version {project.guidelines_version} of the guidelines")
        return redirect("guidelines", project.slug)

    Member.objects.filter(pk=member.pk).update(guidelines_seen=current.version)
    context = {"form": form, "current": current, "older": versions[1:]}
    context |= _changes_since(member.guidelines_seen, versions)
    return render(request, "projects/guidelines.html", context)


def _changes_since(seen: int, versions: list[Guidelines]) -> dict[str, Any]:
    """What someone who last read version `seen` has to catch up on. `versions` are newest first."""
    known = [version for version in versions if version.version == seen]
    if not known:
        return {}
    language = get_language()
    before = known[0].text_in(language).splitlines()
    after = versions[0].text_in(language).splitlines()
    lines = []
    for line in ndiff(before, after):
        sign, text = line[0], line[2:].strip()
        if sign in "+-" and text.strip("-"):
            lines.append({"added": sign == "+", "text": text.removeprefix("- ")})
    type_changes = [version.change for version in reversed(versions) if version.version > seen and version.change]
    return {"changed_lines": lines, "type_changes": type_changes}
