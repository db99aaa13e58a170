"""An uploaded import's life: kept as a draft, started, and its files deleted."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.importing.options import Options
from annotator.importing.reading.files import check_size
from annotator.importing.reading.rows import Unreadable
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.posts.models import Import
from annotator.projects.access import log
from annotator.projects.errors import Conflict
from annotator.projects.models import Member

KEPT_FOR = timedelta(days=2)


def save_draft(member: Member, uploads: Sequence[UploadedFile]) -> Import:
    try:
        for upload in uploads:
            check_size(upload.size or 0)
    except Unreadable as error:
        raise ValidationError({"files": str(error)}) from None
    _delete_old_uploads()
    files = []
    for upload in uploads:
        stored = default_storage.save(f"uploads/{uuid.uuid4()}", upload)
        files.append({"name": upload.name, "size": upload.size, "stored": stored})
    return Import.objects.create(project=member.project, by=member, files=files)


def delete_files(import_: Import) -> None:
    """They hold authors' names and other fields that are not ours to keep."""
    for file in import_.files:
        if stored := file.pop("stored", None):
            default_storage.delete(stored)
    import_.save(update_fields=["files"])


def discard(import_: Import) -> None:
    delete_files(import_)
    import_.delete()


def after_cancel(job: Job) -> None:
    """Delete the upload, and ask for suggestions for the posts so far. Safe to call twice."""
    for import_ in Import.objects.filter(job=job, job__state=Job.State.CANCELLED):
        delete_files(import_)
        queueing.start("suggest", import_.project)


def _delete_old_uploads() -> None:
    is_draft = Q(started_at=None)
    ended_badly = Q(job__state__in=[Job.State.FAILED, Job.State.CANCELLED])
    old = Import.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    for import_ in old.filter(is_draft | ended_badly):
        if import_.started_at:
            delete_files(import_)
        else:
            discard(import_)


@transaction.atomic
def start(import_: Import, options: Options, member: Member) -> None:
    """Starting twice starts once."""
    options.check(import_.project)
    draft = Import.objects.filter(pk=import_.pk, started_at=None)
    started_now = draft.update(started_at=timezone.now(), options=asdict(options))
    if started_now:
        import_.job = queueing.start("import", import_.project, {"import": import_.pk}, by=member)
        import_.save(update_fields=["job"])
        log(member, f"Started import {import_.number} ({import_.title})")
    import_.refresh_from_db()


def start_undo(import_: Import, force: bool, member: Member) -> None:
    check_ended(import_)
    args = {"import": import_.pk, "undo": True, "force": force}
    import_.job = queueing.start("import", import_.project, args, by=member)
    import_.save(update_fields=["job"])
    log(member, f"Undid import {import_.number} ({import_.title})")


def check_ended(import_: Import) -> None:
    if not import_.started_at or (import_.job and import_.job.active):
        raise Conflict("This import has not ended. Wait for it or cancel it, and then undo it.")
