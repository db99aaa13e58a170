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


def keep(member: Member, uploads: Sequence[UploadedFile]) -> Import:
    try:
        for upload in uploads:
            check_size(upload.size or 0)
    except Unreadable as error:
        raise ValidationError({"files": str(error)}) from None
    _forget_old()
    files = [
        {"name": upload.name, "size": upload.size, "stored": default_storage.save(f"uploads/{uuid.uuid4()}", upload)}
        for upload in uploads
    ]
    return Import.objects.create(project=member.project, by=member, files=files)


def forget_files(batch: Import) -> None:
    """They hold authors' names and other fields that are not ours to keep."""
    for file in batch.files:
        if stored := file.pop("stored", None):
            default_storage.delete(stored)
    batch.save(update_fields=["files"])


def discard(batch: Import) -> None:
    forget_files(batch)
    batch.delete()


def after_cancel(job: Job) -> None:
    """The upload goes at once, and the posts that were stored get their suggestions. Does no harm twice."""
    for batch in Import.objects.filter(job=job, job__state=Job.State.CANCELLED):
        forget_files(batch)
        queueing.start("suggest", batch.project)


def _forget_old() -> None:
    ended_badly = Q(job__state__in=[Job.State.FAILED, Job.State.CANCELLED])
    for batch in Import.objects.filter(Q(started_at=None) | ended_badly, created_at__lt=timezone.now() - KEPT_FOR):
        forget_files(batch) if batch.started_at else discard(batch)


@transaction.atomic
def start(batch: Import, options: Options, member: Member) -> None:
    """Starting twice starts once."""
    options.check(batch.project)
    if Import.objects.filter(pk=batch.pk, started_at=None).update(started_at=timezone.now(), options=asdict(options)):
        batch.job = queueing.start("import", batch.project, {"import": batch.pk}, by=member)
        batch.save(update_fields=["job"])
        log(member, f"Started import {batch.number} ({batch.title})")
    batch.refresh_from_db()


def start_undo(batch: Import, force: bool, member: Member) -> None:
    check_ended(batch)
    batch.job = queueing.start("import", batch.project, {"import": batch.pk, "undo": True, "force": force}, by=member)
    batch.save(update_fields=["job"])
    log(member, f"Undid import {batch.number} ({batch.title})")


def check_ended(batch: Import) -> None:
    if not batch.started_at or (batch.job and batch.job.active):
        raise Conflict("This import has not ended. Wait for it or cancel it, and then undo it.")
