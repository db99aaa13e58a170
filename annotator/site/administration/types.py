"""The pages on which an admin adds, changes and merges types."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.projects.access import log, project_page
from annotator.projects.errors import in_words
from annotator.projects.forms import TypeForm
from annotator.projects.guidelines import note_type_change
from annotator.projects.models import Member, MentionType, Project, Role
from annotator.projects.typesets import COLOURS
from annotator.projects.views import save_form
from annotator.reports.forms import type_choices
from annotator.reports.snapshots import outdate
from annotator.site.administration.running import now_or_later
from annotator.workflow.type_merging import merge_types


class MergeForm(forms.Form):
    source = forms.ChoiceField(label="Merge the type", help_text="This type is removed from the project.")
    target = forms.ChoiceField(label="Into", help_text="This type keeps its name, key and colour.")
    sure = forms.BooleanField(label="I understand that a merge cannot be undone from these pages")

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "Choose a type"), *type_choices(project)]

    def clean(self) -> None:
        source = self.cleaned_data.get("source")
        if source and source == self.cleaned_data.get("target"):
            self.add_error("target", "Choose two different types.")


@project_page(Role.ADMIN)
def types_page(request: HttpRequest, member: Member, pk: int | None = None) -> HttpResponse:
    project = member.project
    if pk:
        mention_type = get_object_or_404(project.types, pk=pk)
    else:
        next_colour = COLOURS[len(project.types_by_code) % len(COLOURS)]
        mention_type = MentionType(project=project, colour=next_colour)
    form = TypeForm(request.POST or None, instance=mention_type)
    if not form.is_valid():
        return render(request, "projects/types.html", {"form": form})
    with transaction.atomic():
        save_form(request, member, form)
        _note_change(project, form, is_new=not pk)
    start("suggest", project)
    return redirect("types", project.slug)


@project_page(Role.ADMIN)
def merge_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    job = project.jobs.filter(kind="merge_types").order_by("id").last()
    form = MergeForm(project, request.POST or None)
    if not form.is_valid() or (job and job.active):
        context = {"form": form, "job": job, "merged": job and job.state == Job.State.DONE}
        return render(request, "site/merge_types.html", context)

    source = project.types_by_code[form.cleaned_data["source"]]
    target = project.types_by_code[form.cleaned_data["target"]]
    log(member, f"Merged the type “{source}” ({source.code}) into “{target}” ({target.code})")
    try:
        now_or_later(
            "merge_types", run_merge, member, {"source": source.code, "target": target.code, "name": source.name}
        )
    except ValidationError as error:
        messages.error(request, in_words(error))
    return redirect("merge_types", project.slug)


def run_merge(job: Job) -> dict[str, Any]:
    changed = merge_types(job.project, job.args["source"], job.args["target"], job.args["name"], job.report)
    outdate(job.project)
    start("suggest", job.project)
    return {"posts": changed}


def _note_change(project: Project, form: TypeForm, is_new: bool) -> None:
    name = form.instance.name
    if is_new:
        # The code may be that of a type that was merged away.
        project.merged_types.pop(form.instance.code, None)
        project.save(update_fields=["merged_types"])
        note_type_change(project, f"The type “{name}” was added.")
    elif "name" in form.changed_data:
        note_type_change(project, f"The type “{form.initial['name']}” is now called “{name}”.")
    elif "definition" in form.changed_data:
        note_type_change(project, f"The type “{name}” has a new definition.")
