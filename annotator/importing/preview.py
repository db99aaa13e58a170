"""An import run dry: the same reading, choosing and matching, with nothing stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from annotator.importing.chunks import Chunk
from annotator.importing.options import Options, type_key
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import Rejected, Row
from annotator.importing.row_matching import Matcher
from annotator.importing.running import Files, chosen_filter, next_chunk, prepare
from annotator.posts.models import Import

# A page waits for this, so of larger files it reads only the start.
MOST_ROWS = 10_000
MOST_CHARACTERS = 5_000_000
SHOWN = 6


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


def preview(batch: Import, options: Options) -> Preview:
    project, found = batch.project, Preview()
    codes = options.type_codes(project)
    reader = Reader(options, codes, most_rows=MOST_ROWS // len(batch.files))
    items = list(_start_of(Files(batch).read(reader), found))
    found.columns, found.roles = reader.columns, reader.roles
    found.is_partial |= reader.stopped_early
    for row in items:
        if isinstance(row, Row):
            found.events.add(row.event)
            found.labelled |= bool(row.labels or row.unknown_types)
            found.by_team |= row.by_team

    chunk = Chunk(project, batch, options)
    wanted, matcher, rest = chosen_filter(project, options, lambda: items), Matcher(chunk), iter(items)
    while some := next_chunk(rest, 1000):
        accepted = matcher.match(prepare(some, chunk, wanted))
        found.rows += [row for _, row in accepted[: SHOWN - len(found.rows)]]
    found.counts = {**chunk.counts, "skipped": dict(chunk.skipped)}
    for kind, file, line, reason in chunk.notes:
        found.notes.setdefault(kind, []).append(Rejected(file, line, reason))
    found.unknown_types = chunk.unknown_types
    if options.labels != "ignore":
        found.unknown_types.update(name for name in _types_met_before(batch) if type_key(name) not in codes)
    return found


def _start_of(items: Iterator[Item], found: Preview) -> Iterator[Item]:
    """An archive may hold any number of files, so the reader's limit for each is not enough."""
    characters = 0
    for count, item in enumerate(items):
        characters += len(item.text) if isinstance(item, Row) else 0
        if count > 2 * MOST_ROWS or characters > MOST_CHARACTERS:
            found.is_partial = True
            return
        yield item


def _types_met_before(batch: Import) -> list[str]:
    """The last import may have met unknown types further into these same files than a preview reads."""
    last = batch.project.imports.exclude(started_at=None).order_by("pk").last()
    if last and [file["size"] for file in last.files] == [file["size"] for file in batch.files]:
        return list(last.counts.get("unknown_types", ()))
    return []
