"""An uploaded import's life: kept as a draft, previewed, started, and its files deleted."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.jobs import services as jobs
from annotator.jobs.models import Job
from annotator.posts.importing import Files
from annotator.posts.models import Import
from annotator.posts.options import Options, type_key
from annotator.posts.reading.files import check_size
from annotator.posts.reading.reader import Reader
from annotator.posts.reading.rows import Rejected, Row, Unreadable
from annotator.projects.access import log
from annotator.projects.errors import Conflict
from annotator.projects.models import Member

KEPT_FOR = timedelta(days=2)
PREVIEWED = 5000
SHOWN = 6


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


def _forget_old() -> None:
    ended_badly = Q(job__state__in=[Job.State.FAILED, Job.State.CANCELLED])
    for batch in Import.objects.filter(Q(started_at=None) | ended_badly, created_at__lt=timezone.now() - KEPT_FOR):
        forget_files(batch) if batch.started_at else discard(batch)


@transaction.atomic
def start(batch: Import, options: Options, member: Member) -> None:
    """Starting twice starts once."""
    options.check(batch.project)
    if Import.objects.filter(pk=batch.pk, started_at=None).update(started_at=timezone.now(), options=asdict(options)):
        batch.job = jobs.start("import", batch.project, {"import": batch.pk}, by=member)
        batch.save(update_fields=["job"])
        log(member, f"Started import {batch.pk} ({batch.title})")
    batch.refresh_from_db()


def start_undo(batch: Import, force: bool, member: Member) -> None:
    check_ended(batch)
    batch.job = jobs.start("import", batch.project, {"import": batch.pk, "undo": True, "force": force}, by=member)
    batch.save(update_fields=["job"])
    log(member, f"Undid import {batch.pk} ({batch.title})")


def check_ended(batch: Import) -> None:
    if not batch.started_at or (batch.job and batch.job.active):
        raise Conflict("This import has not ended. Wait for it or cancel it, and then undo it.")


@dataclass
class Preview:
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    unknown_types: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    labelled: bool = False
    by_team: bool = False  # it is another tool's export of what each person marked


def preview(batch: Import, options: Options) -> Preview:
    """Reads the start of each file, and stores nothing."""
    project, found = batch.project, Preview()
    codes = options.type_codes(project)
    reader = Reader(options, codes)
    for item in Files(batch).read(reader, most_each=PREVIEWED // len(batch.files) + 1):
        if isinstance(item, Rejected):
            found.rejected.append(item)
        elif isinstance(item, Row):
            found.rows += [item] * (len(found.rows) < SHOWN)
            found.events[item.event] += 1
            found.unknown_types.update(item.unknown_types)
            found.labelled |= bool(item.labels or item.unknown_types)
            found.by_team |= item.by_team
    found.columns, found.roles = [name for name in reader.columns[:200] if name and name.isprintable()], reader.roles
    # The last import may have met others, further into these same files.
    last = project.imports.exclude(started_at=None).order_by("pk").last()
    if last and [file["size"] for file in last.files] == [file["size"] for file in batch.files]:
        found.unknown_types.update(n for n in last.counts.get("unknown_types", ()) if type_key(n) not in codes)
    return found
