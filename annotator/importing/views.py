from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.importing import uploads
from annotator.importing.forms import OptionsForm
from annotator.importing.import_report import removal_in_words, summary
from annotator.importing.options import Options
from annotator.importing.preview import preview
from annotator.importing.reading.rows import Row
from annotator.learning.models import Version
from annotator.learning.registry import versions_that_learned_from
from annotator.posts.copies import language, words
from annotator.posts.models import Addition, Import, ImportNote
from annotator.projects.access import project_page
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Project, Role
from modelserver.text.masking import mask


@project_page(Role.ADMIN)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        try:
            if not request.FILES.getlist("files"):
                raise ValidationError("Choose a file.")
            return redirect("import", project.slug, uploads.keep(member, request.FILES.getlist("files")).number)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
    batches = Paginator(project.imports.select_related("job", "by").order_by("-pk"), 25)
    return render(request, "importing/imports.html", {"page": batches.get_page(request.GET.get("page"))})


@project_page(Role.ADMIN)
def one_import(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    batch = get_object_or_404(member.project.imports.select_related("job"), number=pk)
    try:
        return _report(request, member, batch) if batch.started_at else _draft(request, member, batch)
    except (ValidationError, Conflict) as error:
        messages.error(request, in_words(error))
        return redirect("imports", member.project.slug)


def _draft(request: HttpRequest, member: Member, batch: Import) -> HttpResponse:
    project, action = member.project, request.POST.get("action")
    # A discarded draft's number is used again, and another tab may still show that draft.
    if request.POST.get("draft", str(batch.pk)) != str(batch.pk):
        raise Conflict("That upload was discarded in the meantime.")
    if action == "discard":
        uploads.discard(batch)
        return redirect("imports", project.slug)
    form = OptionsForm(request.POST or _first_choices(batch))
    options = form.options()
    options.check(project)
    found = preview(batch, options)
    if action == "import" and form.is_valid():
        if not found.unknown_types or options.labels == "ignore":
            uploads.start(batch, options, member)
            return redirect("import", project.slug, batch.number)
        messages.error(
            request, "Say what each of the file’s types stands for, or choose that its labels become nothing."
        )
    form.offer(found, project)
    reading_changed = options.dates or options.offsets or options.encoding != "utf-8"
    context = {
        "batch": batch,
        "form": form,
        "found": found,
        "rows": [(row, _pieces(row, project), language(words(row.text)) == "ar") for row in found.rows],
        "labelled": found.labelled or options.labels != "suggest",
        "can_start": bool(found.rows or found.is_partial or found.unknown_types),
        "skipped": found.counts["skipped"].items(),
        "reading_open": bool(found.counts.get("rejected") or options.columns or reading_changed),
        "choosing_open": any(field.value() for name in ("choosing", "switches") for field in form.groups()[name]),
    }
    return render(request, "importing/outcome.html" if action == "outcome" else "importing/preview.html", context)


def _first_choices(batch: Import) -> dict[str, Any]:
    """Posts that name no event most likely belong to the project's only one, if that is still empty."""
    found, events = preview(batch, Options()), list(batch.project.events.all()[:2])
    waiting = len(events) == 1 and not events[0].posts.exists() and "event" not in found.roles
    return {"labels": "annotations" if found.by_team else "suggest", "event": events[0].name if waiting else ""}


def _pieces(row: Row, project: Project) -> list[tuple[str, Any]]:
    """The masked text in stretches, each with its type or None."""
    text, at, pieces = mask(row.text), 0, []
    for mark in next(iter(row.labels.values()), []) if text else []:
        pieces += [(text[at : mark.start], None), (text[mark.start : mark.end], project.types_by_code[mark.type])]
        at = mark.end
    return [*pieces, (text[at : at + 600], None)]


def _report(request: HttpRequest, member: Member, batch: Import) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("action") == "undo":
            uploads.start_undo(batch, "force" in request.POST, member)
        return redirect("import", member.project.slug, batch.number)
    if batch.job and any("stored" in file for file in batch.files):
        uploads.after_cancel(batch.job)  # No worker sees an import that was cancelled while it waited.
    pages = {kind: Paginator(batch.notes.filter(kind=kind).order_by("id"), 50) for kind in ImportNote.KINDS}
    context = {
        "batch": batch,
        "summary": summary(batch.counts),
        "notes": {kind: notes.get_page(request.GET.get(kind)) for kind, notes in pages.items() if notes.count},
        "undone": batch.undone_at and removal_in_words(batch.counts["undo"]),
        "learners": [] if batch.job and batch.job.active else _learners(batch),
    }
    return render(request, "importing/report.html", context)


def _learners(batch: Import) -> list[Version]:
    """The models that undoing the import would withdraw."""
    project = batch.project
    if not project.versions.exclude(file="").exists():
        return []
    labelled = batch.additions.exclude(kind=Addition.Kind.SUGGESTION).values_list("post", flat=True)
    # No model has learned from a post that was never decided.
    added = batch.posts.exclude(decided_at=None, revision=0).values_list("pk", flat=True)
    return versions_that_learned_from(project, {*labelled, *added})
