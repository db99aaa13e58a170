"""A dry run of an import: the same reading, choosing and matching, with nothing stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from annotator.importing.chunks import Chunk
from annotator.importing.options import Options, type_key
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import Rejected, Row
from annotator.importing.row_matching import Matcher
from annotator.importing.running import ImportFiles, in_chunks, make_filter, prepare
from annotator.posts.models import Import

# A page waits for this, so of larger files it reads only the start.
MAX_ROWS = 10_000
MAX_CHARACTERS = 5_000_000
ROWS_SHOWN = 6
ROWS_MATCHED_AT_ONCE = 1000


@dataclass
class Preview:
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)  # the first that would be taken
    counts: dict[str, Any] = field(default_factory=dict)  # as an import's
    notes: dict[str, list[Rejected]] = field(default_factory=dict)  # by kind
    unknown_types: Counter[str] = field(default_factory=Counter)
    events: set[str] = field(default_factory=set)
    labelled: bool = False
    by_team: bool = False  # It is another tool's export of what each person marked.
    is_partial: bool = False


def preview(import_: Import, options: Options) -> Preview:
    project = import_.project
    result = Preview()
    type_codes = options.type_codes(project)
    reader = Reader(options, type_codes, max_rows=MAX_ROWS // len(import_.files))
    items = list(_start_of(ImportFiles(import_).read(reader), result))
    result.columns = reader.columns
    result.roles = reader.roles
    result.is_partial |= reader.stopped_early
    for row in items:
        if isinstance(row, Row):
            result.events.add(row.event)
            result.labelled |= bool(row.labels or row.unknown_types)
            result.by_team |= row.by_team

    chunk = Chunk(project, import_, options)
    row_filter = make_filter(project, options, lambda: items)
    matcher = Matcher(chunk)
    for chunk_items in in_chunks(items, ROWS_MATCHED_AT_ONCE):
        matches = matcher.match(prepare(chunk_items, chunk, row_filter))
        for _post, row in matches[: ROWS_SHOWN - len(result.rows)]:
            result.rows.append(row)

    result.counts = {**chunk.counts, "skipped": dict(chunk.skipped)}
    for kind, file, line, reason in chunk.notes:
        result.notes.setdefault(kind, []).append(Rejected(file, line, reason))
    result.unknown_types = chunk.unknown_types
    if options.labels != "ignore":
        for name in _unknown_types_of_last_import(import_):
            if type_key(name) not in type_codes:
                result.unknown_types[name] += 1
    return result


def _start_of(items: Iterator[Item], result: Preview) -> Iterator[Item]:
    """An archive may hold any number of files, so the reader's limit for each is not enough."""
    characters = 0
    for count, item in enumerate(items):
        if isinstance(item, Row):
            characters += len(item.text)
        if count > 2 * MAX_ROWS or characters > MAX_CHARACTERS:
            result.is_partial = True
            return
        yield item


def _unknown_types_of_last_import(import_: Import) -> list[str]:
    """The last import may have met unknown types further into these same files than a preview reads."""
    last = import_.project.imports.exclude(started_at=None).order_by("pk").last()
    if last and _file_sizes(last) == _file_sizes(import_):
        return list(last.counts.get("unknown_types", ()))
    return []


def _file_sizes(import_: Import) -> list[int]:
    return [file["size"] for file in import_.files]
