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

IMPORTS_PER_PAGE = 25
NOTES_PER_PAGE = 50
# The preview shows this much of a post after its last mention.
MAX_TRAILING_TEXT = 600


@project_page(Role.ADMIN)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        files = request.FILES.getlist("files")
        try:
            if not files:
                raise ValidationError("Choose a file.")
            draft = uploads.save_draft(member, files)
            return redirect("import", project.slug, draft.number)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
    newest_first = project.imports.select_related("job", "by").order_by("-pk")
    page = Paginator(newest_first, IMPORTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "importing/imports.html", {"page": page})


@project_page(Role.ADMIN)
def one_import(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    import_ = get_object_or_404(member.project.imports.select_related("job"), number=pk)
    try:
        if import_.started_at:
            return _report_page(request, member, import_)
        return _draft_page(request, member, import_)
    except (ValidationError, Conflict) as error:
        messages.error(request, in_words(error))
        return redirect("imports", member.project.slug)


def _draft_page(request: HttpRequest, member: Member, import_: Import) -> HttpResponse:
    project = member.project
    action = request.POST.get("action")
    # A discarded draft's number is used again, and another tab may still show that draft.
    if request.POST.get("draft", str(import_.pk)) != str(import_.pk):
        raise Conflict("That upload was discarded in the meantime.")
    if action == "discard":
        uploads.discard(import_)
        return redirect("imports", project.slug)

    form = OptionsForm(request.POST or _initial_options(import_))
    options = form.options()
    options.check(project)
    dry_run = preview(import_, options)
    if action == "import" and form.is_valid():
        if not dry_run.unknown_types or options.labels == "ignore":
            uploads.start(import_, options, member)
            return redirect("import", project.slug, import_.number)
        messages.error(
            request, "Say what each of the file’s types stands for, or choose that its labels become nothing."
        )
    form.add_file_fields(dry_run, project)

    rows = []
    for row in dry_run.rows:
        is_arabic = language(words(row.text)) == "ar"
        rows.append((row, _text_pieces(row, project), is_arabic))
    reading_changed = options.columns or options.dates or options.offsets or options.encoding != "utf-8"
    groups = form.groups()
    filter_fields = groups["choosing"] + groups["switches"]
    context = {
        "import": import_,
        "form": form,
        "preview": dry_run,
        "rows": rows,
        "labelled": dry_run.labelled or options.labels != "suggest",
        "can_start": bool(dry_run.rows or dry_run.is_partial or dry_run.unknown_types),
        "skipped": dry_run.counts["skipped"].items(),
        "reading_open": bool(dry_run.counts.get("rejected") or reading_changed),
        "choosing_open": any(field.value() for field in filter_fields),
    }
    template = "importing/outcome.html" if action == "outcome" else "importing/preview.html"
    return render(request, template, context)


def _initial_options(import_: Import) -> dict[str, Any]:
    dry_run = preview(import_, Options())
    initial = {"labels": "annotations" if dry_run.by_team else "suggest", "event": ""}
    # Posts that name no event most likely belong to the project's only one, if that is still empty.
    events = list(import_.project.events.all()[:2])
    if len(events) == 1 and not events[0].posts.exists() and "event" not in dry_run.roles:
        initial["event"] = events[0].name
    return initial


def _text_pieces(row: Row, project: Project) -> list[tuple[str, Any]]:
    """The masked text cut at the first annotator's mentions. Each piece has its type, or None."""
    text = mask(row.text)
    marks = next(iter(row.labels.values()), []) if text else []
    pieces: list[tuple[str, Any]] = []
    position = 0
    for mark in marks:
        pieces.append((text[position : mark.start], None))
        pieces.append((text[mark.start : mark.end], project.types_by_code[mark.type]))
        position = mark.end
    pieces.append((text[position : position + MAX_TRAILING_TEXT], None))
    return pieces


def _report_page(request: HttpRequest, member: Member, import_: Import) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("action") == "undo":
            uploads.start_undo(import_, "force" in request.POST, member)
        return redirect("import", member.project.slug, import_.number)
    # If the import was cancelled while it waited, no worker has seen it and deleted its upload.
    if import_.job and any("stored" in file for file in import_.files):
        uploads.after_cancel(import_.job)

    notes = {}
    for kind in ImportNote.KINDS:
        paginator = Paginator(import_.notes.filter(kind=kind).order_by("id"), NOTES_PER_PAGE)
        if paginator.count:
            notes[kind] = paginator.get_page(request.GET.get(kind))
    is_running = import_.job and import_.job.active
    context = {
        "import": import_,
        "summary": summary(import_.counts),
        "notes": notes,
        "undone": import_.undone_at and removal_in_words(import_.counts["undo"]),
        "learners": [] if is_running else _models_trained_on(import_),
    }
    return render(request, "importing/report.html", context)


def _models_trained_on(import_: Import) -> list[Version]:
    """The models that undoing the import would withdraw."""
    project = import_.project
    if not project.versions.exclude(file="").exists():
        return []
    labelled = import_.additions.exclude(kind=Addition.Kind.SUGGESTION).values_list("post", flat=True)
    # No model has learned from a post that was never decided.
    added = import_.posts.exclude(decided_at=None, revision=0).values_list("pk", flat=True)
    return versions_that_learned_from(project, {*labelled, *added})
