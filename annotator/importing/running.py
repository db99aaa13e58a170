"""Running an import: rows are read with no lock held, and stored in short transactions."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotator.importing.chunks import Chunk
from annotator.importing.filters import Filter
from annotator.importing.import_report import report
from annotator.importing.options import Options
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import LeftOut, Rejected, Row, Skip
from annotator.importing.row_matching import Ready
from annotator.importing.storing import store
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.posts import copies
from annotator.posts.models import Import
from annotator.projects.models import Member, Project

# Rows in a transaction, so that none holds SQLite's one write lock for much over a tenth of a second.
CHUNK = {"suggest": 1000, "ignore": 1000, "gold": 250, "annotations": 50}
CHUNK_CHARACTERS = 2_000_000


def import_rows(project: Project, rows: Iterable[Any], by: Member | None = None, **options: Any) -> dict[str, Any]:
    """Store rows that a program holds, each as a line of JSONL would be, and return the report.

    `import_rows(project, [{"id": "1", "text": "Flood in Kochi"}], event="Kerala floods", countries=["IN"])`
    """
    chosen, values = Options(**options), list(rows)
    chosen.check(project)
    batch = Import.objects.create(project=project, by=by, options=asdict(chosen), started_at=timezone.now())
    _run(batch, lambda reader: reader.records(values), lambda: None)
    return report(batch)


def import_files(batch: Import, job: Job) -> None:
    files = Files(batch)
    _run(batch, files.read, lambda: job.report(files.done, files.total, f"{batch.rows:,} rows read"))


class Files:
    """An import's files, and how far they have been read."""

    def __init__(self, batch: Import) -> None:
        self.files = batch.files
        self.by_name = {file["name"]: file for file in batch.files}
        self.total = sum(file["size"] for file in batch.files)
        self.done = 0

    def read(self, reader: Reader) -> Iterator[Item]:
        before = 0
        for file in self.files:
            with self._open(file) as stream:
                for number, item in enumerate(reader.file(file["name"], stream, self._open_named)):
                    if not number % 50:
                        self.done = before + stream.tell()
                    yield item
            self.done = before = before + file["size"]

    def _open_named(self, name: str) -> IO[bytes] | None:
        return self._open(self.by_name[name]) if name in self.by_name else None

    @staticmethod
    def _open(file: dict[str, Any]) -> IO[bytes]:
        if "path" in file:
            return Path(file["path"]).open("rb")
        if "stored" not in file or not default_storage.exists(file["stored"]):
            raise ValidationError(f"{file['name']} is no longer kept. Upload it again.")
        return default_storage.open(file["stored"], "rb")


def _run(batch: Import, read: Callable[[Reader], Iterator[Item]], progress: Callable[[], None]) -> None:
    project, options = batch.project, Options(**batch.options)
    reader = Reader(options, options.type_codes(project))
    wanted = chosen_filter(project, options, lambda: read(reader))
    items = itertools.islice(read(reader), batch.rows, None)
    free_until = 0.0
    while some := next_chunk(items, CHUNK[options.labels]):
        chunk = Chunk(project, batch, options)
        ready = prepare(some, chunk, wanted)
        time.sleep(max(0, free_until - time.monotonic()))
        with transaction.atomic():
            locked_at = time.monotonic()
            store(chunk, ready)
            chunk.save(len(some))
            progress()
        # SQLite has no queue for its lock: whoever waits must find it free when they next look.
        free_until = time.monotonic() + (time.monotonic() - locked_at) / 3
    batch.finished_at = timezone.now()
    batch.save(update_fields=["finished_at"])
    queueing.start("suggest", project)


def chosen_filter(project: Project, options: Options, read: Callable[[], Iterable[Item]]) -> Filter:
    """A sample is drawn in a reading of its own."""
    wanted = Filter(options)
    if options.sample:
        rows = (item for item in read() if isinstance(item, Row))
        wanted.draw(rows, options.sample, options.sample_by == "types", project)
    return wanted


def next_chunk(items: Iterator[Item], most: int) -> list[Item]:
    some, characters = [], 0
    for item in items:
        some.append(item)
        characters += len(item.text) if isinstance(item, Row) else 0
        if len(some) == most or characters > CHUNK_CHARACTERS:
            break
    return some


def prepare(items: list[Item], chunk: Chunk, wanted: Filter) -> list[Ready]:
    """The rows that are to be stored. The chunk is told why the others are not."""
    ready = []
    for item in items:
        if isinstance(item, Skip):
            chunk.skipped[item.reason] += 1
        elif isinstance(item, LeftOut):
            chunk.note("left_out", item, item.reason)
        elif isinstance(item, Rejected):
            chunk.note("rejected", item, item.reason)
        elif prepared := _prepare_row(item, chunk, wanted):
            ready.append(prepared)
    return ready


def _prepare_row(item: Row, chunk: Chunk, wanted: Filter) -> Ready | None:
    said, mode = copies.words(item.text), chunk.options.labels
    if reason := wanted.why_not(item, said):
        chunk.skipped[reason] += 1
        return None
    if item.maybe_unseen and mode in ("gold", "annotations"):
        chunk.counts["unseen"] += 1
    if mode == "ignore":
        item.labels = {}
    elif item.unknown_types:
        chunk.unknown_types.update(item.unknown_types)
        name = item.unknown_types[0]
        reason = f"The project has no type “{name}”. Import again with --map '{name}=TYPE'"
        # A post is worth having without its suggestions. Without its answers, people would label it for nothing.
        if mode != "suggest":
            chunk.note("rejected", item, f"{reason}.")
            return None
        item.repairs.append(f"{reason} to add the post's suggestions.")
    elif mode == "gold" and len({frozenset(mark.span for mark in marks) for marks in item.labels.values()}) > 1:
        chunk.note("rejected", item, "Its annotators disagree, so it has no gold. Use --labels annotations.")
        return None
    return Ready(item, copies.copy_key(said or item.text), copies.language(said))
