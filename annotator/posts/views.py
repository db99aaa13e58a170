from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.posts import removal, uploads
from annotator.posts.copies import language, words
from annotator.posts.forms import DeleteForm, OptionsForm
from annotator.posts.models import Import, ImportNote
from annotator.posts.options import Options
from annotator.posts.preview import preview
from annotator.posts.reading.rows import Row
from annotator.posts.reports import removal_in_words, summary
from annotator.projects.access import log, project_page
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Project, Role
from modelserver.privacy import mask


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
    return render(request, "posts/imports.html", {"page": batches.get_page(request.GET.get("page"))})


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
    return render(request, "posts/outcome.html" if action == "outcome" else "posts/preview.html", context)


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
    }
    return render(request, "posts/report.html", context)


@project_page(Role.ADMIN)
def delete_posts(request: HttpRequest, member: Member) -> HttpResponse:
    """Shows what would go, and deletes when asked again. Posted, so that no handle reaches a log by way of the URL."""
    project, form = member.project, DeleteForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            posts = removal.find_posts(project, form.cleaned_data["ids"].split(), form.cleaned_data["handle"])
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if request.POST.get("action") == "delete":
                return _delete(request, member, posts)
            context |= {
                "count": len(posts),
                "posts": project.posts.filter(pk__in=list(posts)[:20]),
                "releases": removal.releases_holding(project, set(posts.values())),
            }
    return render(request, "posts/delete.html", context)


@require_POST
@project_page(Role.ADMIN)
def delete_post(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    post = get_object_or_404(member.project.posts, pk=pk)
    return _delete(request, member, {post.pk: post.external_id})


def _delete(request: HttpRequest, member: Member, posts: dict[int, str]) -> HttpResponse:
    result = removal.delete_posts(member.project, posts)
    log(member, removal_in_words(result))
    messages.add_message(request, messages.WARNING if result["releases"] else messages.INFO, removal_in_words(result))
    return redirect("delete_posts", member.project.slug)
