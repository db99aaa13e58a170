"""One way in for every format."""

import contextlib
import itertools
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

from annotator.importing.options import Options
from annotator.importing.reading import files, formats, labels, offsets, tagged
from annotator.importing.reading.dates import date_order
from annotator.importing.reading.fields import roles
from annotator.importing.reading.records import MAX_TEXT, FileHints, RecordParser
from annotator.importing.reading.repair import map_types, repair
from annotator.importing.reading.rows import (
    ColumnNeeded,
    Document,
    LeftOut,
    Mark,
    Record,
    Rejected,
    Row,
    Skip,
    Unreadable,
)

Item = Row | Rejected | Skip | LeftOut
DATES_SCANNED = 200_000
OFFSETS_SCANNED = 5000
# A preview offers this many columns, from this many layouts of each file.
MAX_COLUMNS = 200
MAX_LAYOUTS_SHOWN = 20
# What the libraries raise for a damaged archive.
_ARCHIVE_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)
_READ_ERRORS = (Unreadable, UnicodeError, *_ARCHIVE_ERRORS)


class Reader:
    """Gives checked rows, with their mentions repaired and their types as codes, and says what it left out.

    `Reader(options, options.type_codes(project)).path("posts.csv")`

    With `keep_untyped`, a mention whose type is unknown or missing stays, with the type "".
    With `most_rows`, only the start of each file or sheet is read.
    """

    def __init__(
        self, options: Options, type_codes: Mapping[str, str], keep_untyped: bool = False, max_rows: int | None = None
    ) -> None:
        self.options = options
        self.type_codes = type_codes
        self.keep_untyped = keep_untyped
        self.max_rows = max_rows
        self.stopped_early = False
        # For a preview: the files' columns, and which of the first file's was taken for what.
        self.columns: list[str] = []
        self.roles: dict[str, str] = {}

    def path(self, path: str | Path) -> Iterator[Item]:
        with Path(path).open("rb") as stream:
            yield from self.file(str(path), stream, _open_if_there)

    def file(self, name: str, stream: IO[bytes], open_other: files.Opener = files.no_other_files) -> Iterator[Item]:
        try:
            for source in files.sources(name, stream, open_other):
                if isinstance(source, LeftOut):
                    yield source
                else:
                    yield from self._read_source(source)
        except _READ_ERRORS as error:
            yield Rejected(name, 1, self._explain(error))

    def records(self, values: Iterable[Any], name: str = "posts") -> Iterator[Item]:
        """Rows that a program holds, each as a line of JSONL would be."""
        numbered = list(enumerate(values, 1))
        document = Document(name, partial(formats.posts_in_json, numbered))
        parser = RecordParser(name, name, files.UNNAMED, self.options, self._hints(document))
        return self._read_document(document, parser)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, ColumnNeeded):
            self._note_columns(error.names)
        if isinstance(error, UnicodeError):
            return "From here on the file is not in the encoding that it was read in. Give its own with --encoding."
        return str(error) if isinstance(error, Unreadable) else "The file is damaged or cut short from here on."

    def _read_source(self, source: files.Source) -> Iterator[Item]:
        is_empty = True
        try:
            for document in formats.documents(source, self.options):
                if isinstance(document, LeftOut):
                    yield document
                    continue
                hints = self._hints(document, source.stream)
                parser = RecordParser(document.name, source.path.stem, source.event, self.options, hints)
                for item in self._read_document(document, parser):
                    is_empty = is_empty and isinstance(item, LeftOut)
                    yield item
        except _READ_ERRORS as error:
            yield Rejected(source.name, 1, self._explain(error))
            return
        # A release's split may be empty.
        if not is_empty or source.is_companion() or files.is_split(source.name):
            return
        # An archive may hold an empty file beside full ones, as doccano's does for a member who did nothing.
        note = LeftOut if source.archive else Rejected
        yield note(source.name, 1, "The file holds no posts.")

    def _read_document(self, document: Document, parser: RecordParser) -> Iterator[Item]:
        for item in _join_label_studio_rows(self._read_items(document, parser)):
            yield self._with_checked_labels(item) if isinstance(item, Row) else item
        yield from parser.left_out()
        for names, layout in itertools.islice(parser.layouts.items(), MAX_LAYOUTS_SHOWN):
            self._note_columns(names)
            self.roles = self.roles or layout.columns

    def _read_items(self, document: Document, parser: RecordParser) -> Iterator[tuple[Item, bool]]:
        """Each with whether it is one of several rows that Label Studio writes for a post."""
        line = 0
        try:
            for count, (line, entry) in enumerate(document.read()):
                if count == self.max_rows:
                    self.stopped_early = True
                    return
                if isinstance(entry, dict):
                    yield self._read_row(line, entry, parser), labels.is_label_studio_row(entry)
                elif isinstance(entry, Unreadable):
                    yield Rejected(document.name, line, str(entry)), False
                else:
                    yield entry, False
        except _READ_ERRORS as error:
            yield Rejected(document.name, line + 1, self._explain(error)), False

    def _read_row(self, line: int, record: Record, parser: RecordParser) -> Row | Rejected:
        try:
            return parser.row(line, record)
        except Unreadable as error:
            return Rejected(parser.file, line, str(error))

    def _note_columns(self, names: Iterable[str]) -> None:
        for name in names:
            is_new = name not in self.columns and name != tagged.TAGS
            if name and is_new and name.isprintable() and len(self.columns) < MAX_COLUMNS:
                self.columns.append(name)

    def _with_checked_labels(self, row: Row) -> Row:
        if row.labels:
            map_types(row, self.type_codes, self.keep_untyped)
            if row.text:
                repair(row)
        return row

    def _hints(self, document: Document, stream: IO[bytes] | None = None) -> FileHints:
        @cache
        def columns_of(names: tuple[str, ...]) -> dict[str, str]:
            return roles(names, self.options.columns)

        def cell(role: str, record: Record) -> Any:
            return record.get(columns_of(tuple(record)).get(role, ""))

        def order_of_dates() -> str:
            """01/02/2024 is settled by a 25/02/2024 further down its column."""
            scanned = _scan(document, stream, DATES_SCANNED)
            orders = {date_order(cell("date", record)) for record in scanned}
            orders.discard("")
            return orders.pop() if len(orders) == 1 else ""

        def marked_posts() -> Iterator[tuple[str, list[Mark]]]:
            for record in _scan(document, stream, OFFSETS_SCANNED):
                text = cell("text", record)
                items = labels.as_list(cell("labels", record))
                if items and isinstance(text, str) and len(text) <= MAX_TEXT:
                    with contextlib.suppress(Unreadable):
                        yield text, labels.read_marks(items)

        def units_of_offsets() -> list[str]:
            return offsets.likeliest_units(marked_posts())

        return FileHints(cache(order_of_dates), cache(units_of_offsets))


def _open_if_there(name: str) -> IO[bytes] | None:
    return Path(name).open("rb") if Path(name).is_file() else None


def _scan(document: Document, stream: IO[bytes] | None, limit: int) -> Iterator[Record]:
    """Reads a document from its top while it is being read, and then puts its stream back."""
    position = stream.tell() if stream else 0
    with contextlib.suppress(*_READ_ERRORS):  # The reading proper reports these.
        for _, entry in itertools.islice(document.read(), limit):
            if isinstance(entry, dict):
                yield entry
    if stream:
        stream.seek(position)


def _join_label_studio_rows(items: Iterable[tuple[Item, bool]]) -> Iterator[Item]:
    """Label Studio's rows of one post, which follow one another, are one row to us."""
    pending: Row | None = None
    for item, is_partial in items:
        if pending and is_partial and isinstance(item, Row) and _continues(pending, item):
            pending.labels |= item.labels
            pending.repairs += item.repairs
            continue
        if pending:
            yield pending
            pending = None
        if is_partial and isinstance(item, Row):
            pending = item
        else:
            yield item
    if pending:
        yield pending


def _continues(first: Row, row: Row) -> bool:
    is_same_post = (first.external_id, first.text) == (row.external_id, row.text)
    return is_same_post and first.labels.keys().isdisjoint(row.labels)
