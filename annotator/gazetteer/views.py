"""The admin's page of gazetteers."""

import uuid

from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.gazetteer import forms, nominatim, pins
from annotator.gazetteer.loaded_files import delete_loaded_file
from annotator.gazetteer.models import PublicNominatim
from annotator.gazetteer.offline import offline_index
from annotator.jobs.queueing import start
from annotator.posts.models import Mention
from annotator.projects.access import log, project_page
from annotator.projects.models import Member, Role

PINS_PER_PAGE = 50
MAX_LOADS_SHOWN = 10


@project_page(Role.ADMIN)
def gazetteers(request: HttpRequest, member: Member) -> HttpResponse:
    return _page(request, member)


@project_page(Role.ADMIN)
@require_POST
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, member, upload=form)
    file = form.cleaned_data["file"]
    stored = default_storage.save(f"gazetteers/{member.project_id}/upload-{uuid.uuid4().hex}", file)
    with transaction.atomic():
        start("load_gazetteer", member.project, {"upload": stored, "name": file.name}, member)
        log(member, f"Uploaded the gazetteer {file.name}")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def remove(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    file = get_object_or_404(member.project.gazetteers, pk=pk)
    if member.project.gazetteers.filter(pk=pk, removed=False).update(removed=True):
        log(member, f"Removed the gazetteer {file.name}")
    messages.success(request, f"{file.name} is no longer searched. Its links stay, and you can put it back.")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def restore(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    file = get_object_or_404(member.project.gazetteers, pk=pk)
    if member.project.gazetteers.filter(pk=pk, removed=True).update(removed=False):
        log(member, f"Put back the gazetteer {file.name}")
    messages.success(request, f"{file.name} is searched again.")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    """Only a file that has been removed can be deleted, so that no single click loses one."""
    with transaction.atomic():
        file = get_object_or_404(member.project.gazetteers, pk=pk)
        if file.removed:
            delete_loaded_file(file)
            log(member, f"Deleted the gazetteer {file.name}")
            messages.success(request, f"Deleted {file.name}.")
        else:
            messages.error(request, "Nothing was deleted: the file has been put back.")
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
@require_POST
def switch_nominatim(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.PublicNominatimForm(request.POST)
    if "off" in request.POST:
        PublicNominatim.objects.filter(project=member.project).delete()
        log(member, "Turned the public Nominatim off")
    elif form.is_valid():
        PublicNominatim.objects.update_or_create({"contact": form.cleaned_data["contact"]}, project=member.project)
        log(member, "Accepted the public Nominatim’s policy, and turned it on")
    else:
        return _page(request, member, public=form)
    return redirect("gazetteers", member.project.slug)


@project_page(Role.ADMIN)
def export_pins(request: HttpRequest, member: Member) -> HttpResponse:
    log(member, "Downloaded the pins")
    headers = {"Content-Disposition": f'attachment; filename="{member.project.slug}-pins.geojson"'}
    return JsonResponse(pins.as_geojson(member.project), content_type="application/geo+json", headers=headers)


def _page(request: HttpRequest, member: Member, **invalid_forms: object) -> HttpResponse:
    project = member.project
    page = Paginator(pins.pinned_places(project), PINS_PER_PAGE).get_page(request.GET.get("page"))
    # Links belong to a later app, so they are reached through their mentions.
    mentions = Mention.objects.filter(event__project=project)
    jobs = project.jobs.order_by("-id")
    # The latest load is shown whatever became of it, and earlier ones only while they are active.
    recent_loads = list(jobs.filter(kind="load_gazetteer")[:MAX_LOADS_SHOWN])
    loads = recent_loads[:1] + [job for job in recent_loads[1:] if job.active]
    context = {
        "upload": forms.UploadForm(),
        "public": forms.PublicNominatimForm(),
        "offline_places": offline_index().size(),
        "files": project.gazetteers.filter(removed=False),
        "removed_files": project.gazetteers.filter(removed=True),
        "server": nominatim.server_for(project),
        "loads": loads,
        "resending": jobs.filter(kind="resend_unresolvable").first(),
        "unresolvable": mentions.filter(links__retired_at=None, links__toponym_id="").count(),
        "page": page,
        "pins": [(place.pins[0], place.uses) for place in page],
        "replaced": pins.replaced_pins(project),
    }
    status = 400 if invalid_forms else 200
    return render(request, "gazetteer/gazetteers.html", context | invalid_forms, status=status)
