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
from annotator.importing.filters import RowFilter
from annotator.importing.import_report import report
from annotator.importing.options import Options
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import LeftOut, Rejected, Row, Skip
from annotator.importing.row_matching import PreparedRow
from annotator.importing.storing import store
from annotator.jobs import queueing
from annotator.posts import copies
from annotator.posts.models import Import
from annotator.projects.models import Member, Project
from modelserver.progress import Progress

# Rows in a transaction, so that none holds SQLite's one write lock for much over a tenth of a
# second.
CHUNK_ROWS = {"suggest": 1000, "ignore": 1000, "gold": 250, "annotations": 50}
CHUNK_CHARACTERS = 2_000_000
# After each transaction the lock is left free for this share of the time that it was held.
PAUSE_SHARE = 1 / 3
ROWS_BETWEEN_POSITION_CHECKS = 50


def import_rows(project: Project, rows: Iterable[Any], by: Member | None = None, **options: Any) -> dict[str, Any]:
    """Store rows that a program holds, each as a line of JSONL would be, and return the report.

    `import_rows(project, [{"id": "1", "text": "Flood in Kochi"}], event="Kerala floods", countries=["IN"])`
    """
    chosen = Options(**options)
    values = list(rows)
    chosen.check(project)
    import_ = Import.objects.create(project=project, by=by, options=asdict(chosen), started_at=timezone.now())
    _run(import_, lambda reader: reader.records(values), after_chunk=lambda: None)
    return report(import_)


def import_files(import_: Import, progress: Progress) -> None:
    files = ImportFiles(import_)

    def report_progress() -> None:
        progress(files.bytes_read, files.total_bytes, f"{import_.rows:,} rows read")

    _run(import_, files.read, after_chunk=report_progress)


class ImportFiles:
    """An import's files, and how far they have been read."""

    def __init__(self, import_: Import) -> None:
        self.files = import_.files
        self.by_name = {file["name"]: file for file in import_.files}
        self.total_bytes = sum(file["size"] for file in import_.files)
        self.bytes_read = 0

    def read(self, reader: Reader) -> Iterator[Item]:
        earlier_files_size = 0
        for file in self.files:
            with self._open(file) as stream:
                items = reader.file(file["name"], stream, self._open_named)
                for number, item in enumerate(items):
                    if number % ROWS_BETWEEN_POSITION_CHECKS == 0:
                        self.bytes_read = earlier_files_size + stream.tell()
                    yield item
            earlier_files_size += file["size"]
            self.bytes_read = earlier_files_size

    def _open_named(self, name: str) -> IO[bytes] | None:
        return self._open(self.by_name[name]) if name in self.by_name else None

    @staticmethod
    def _open(file: dict[str, Any]) -> IO[bytes]:
        if "path" in file:
            return Path(file["path"]).open("rb")
        if "stored" not in file or not default_storage.exists(file["stored"]):
            raise ValidationError(f"{file['name']} is no longer kept. Upload it again.")
        return default_storage.open(file["stored"], "rb")


def _run(import_: Import, read: Callable[[Reader], Iterator[Item]], after_chunk: Callable[[], None]) -> None:
    """`after_chunk` runs inside the chunk's transaction, so it can roll the chunk back by raising."""
    project = import_.project
    options = Options(**import_.options)
    reader = Reader(options, options.type_codes(project))
    row_filter = make_filter(project, options, lambda: read(reader))
    # A job that runs again skips the rows that it has stored.
    items = itertools.islice(read(reader), import_.rows, None)
    pause_until = 0.0
    for chunk_items in in_chunks(items, CHUNK_ROWS[options.labels]):
        chunk = Chunk(project, import_, options)
        prepared_rows = prepare(chunk_items, chunk, row_filter)
        time.sleep(max(0, pause_until - time.monotonic()))
        with transaction.atomic():
            locked_at = time.monotonic()
            store(chunk, prepared_rows)
            chunk.save(len(chunk_items))
            after_chunk()
        # SQLite has no queue for its lock: whoever waits must find it free when they next look.
        unlocked_at = time.monotonic()
        pause_until = unlocked_at + PAUSE_SHARE * (unlocked_at - locked_at)
    import_.finished_at = timezone.now()
    import_.save(update_fields=["finished_at"])
    queueing.start("suggest", project)


def make_filter(project: Project, options: Options, read: Callable[[], Iterable[Item]]) -> RowFilter:
    """Drawing a sample takes an extra pass over the files."""
    row_filter = RowFilter(options)
    if options.sample:
        rows = (item for item in read() if isinstance(item, Row))
        row_filter.draw_sample(rows, options.sample, options.sample_by == "types", project)
    return row_filter


def in_chunks(items: Iterable[Item], max_rows: int) -> Iterator[list[Item]]:
    """Like `slices`, but long posts end a chunk early, which bounds its memory."""
    chunk_items: list[Item] = []
    characters = 0
    for item in items:
        chunk_items.append(item)
        if isinstance(item, Row):
            characters += len(item.text)
        if len(chunk_items) == max_rows or characters > CHUNK_CHARACTERS:
            yield chunk_items
            chunk_items = []
            characters = 0
    if chunk_items:
        yield chunk_items


def prepare(items: list[Item], chunk: Chunk, row_filter: RowFilter) -> list[PreparedRow]:
    """The rows that are to be stored. The chunk is told why the others are not."""
    prepared_rows = []
    for item in items:
        if isinstance(item, Skip):
            chunk.skipped[item.reason] += 1
        elif isinstance(item, LeftOut):
            chunk.note("left_out", item, item.reason)
        elif isinstance(item, Rejected):
            chunk.note("rejected", item, item.reason)
        elif prepared := _prepare_row(item, chunk, row_filter):
            prepared_rows.append(prepared)
    return prepared_rows


def _prepare_row(row: Row, chunk: Chunk, row_filter: RowFilter) -> PreparedRow | None:
    words = copies.words(row.text)
    if reason := row_filter.reason_to_skip(row, words):
        chunk.skipped[reason] += 1
        return None

    mode = chunk.options.labels
    if row.maybe_unseen and mode in ("gold", "annotations"):
        chunk.counts["unseen"] += 1
    if mode == "ignore":
        row.labels = {}
    elif row.unknown_types:
        chunk.unknown_types.update(row.unknown_types)
        name = row.unknown_types[0]
        reason = f"The project has no type “{name}”. Import again with --map '{name}=TYPE'"
        # A post is still useful without its suggestions. But if it were stored without its
        # answers, people would label it again for nothing.
        if mode != "suggest":
            chunk.note("rejected", row, f"{reason}.")
            return None
        row.repairs.append(f"{reason} to add the post's suggestions.")
    elif mode == "gold" and _annotators_disagree(row):
        chunk.note("rejected", row, "Its annotators disagree, so it has no gold. Use --labels annotations.")
        return None
    return PreparedRow(row, copies.copy_key(words or row.text), copies.language(words))


def _annotators_disagree(row: Row) -> bool:
    answers = set()
    for marks in row.labels.values():
        answers.add(frozenset(mark.span for mark in marks))
    return len(answers) > 1
