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
from annotator.importing.reading.fields import date_order, roles
from annotator.importing.reading.records import MAX_TEXT, Records, Survey
from annotator.importing.reading.repair import name_types, repair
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
MOST_COLUMNS = 200
# What the libraries raise for a damaged archive.
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)
_FAULTS = (Unreadable, UnicodeError, *_DAMAGE)


class Reader:
    """Gives checked rows, with their mentions repaired and their types as codes, and says what it left out.

    `Reader(options, options.type_codes(project)).path("posts.csv")`

    With `keep_untyped`, a mention whose type is unknown or missing stays, with the type "".
    With `most_rows`, only the start of each file or sheet is read.
    """

    def __init__(
        self, options: Options, type_codes: Mapping[str, str], keep_untyped: bool = False, most_rows: int | None = None
    ) -> None:
        self.options, self.type_codes = options, type_codes
        self.keep_untyped, self.most_rows = keep_untyped, most_rows
        self.stopped_early = False
        # For a preview: the files' columns, and which of the first file's was taken for what.
        self.columns: list[str] = []
        self.roles: dict[str, str] = {}

    def path(self, path: str | Path) -> Iterator[Item]:
        with Path(path).open("rb") as stream:
            yield from self.file(str(path), stream, _open_if_there)

    def file(self, name: str, stream: IO[bytes], open_other: files.Opener = files.alone) -> Iterator[Item]:
        try:
            for source in files.sources(name, stream, open_other):
                if isinstance(source, LeftOut):
                    yield source
                else:
                    yield from self._source(source)
        except _FAULTS as error:
            yield Rejected(name, 1, self._why(error))

    def records(self, values: Iterable[Any], name: str = "posts") -> Iterator[Item]:
        """Rows that a program holds, each as a line of JSONL would be."""
        numbered = list(enumerate(values, 1))
        document = Document(name, partial(formats.posts_in_json, numbered))
        return self._document(document, Records(name, name, files.UNNAMED, self.options, self._survey(document)))

    def _why(self, error: Exception) -> str:
        if isinstance(error, ColumnNeeded):
            self._note_columns(error.names)
        if isinstance(error, UnicodeError):
            return "From here on the file is not in the encoding that it was read in. Give its own with --encoding."
        return str(error) if isinstance(error, Unreadable) else "The file is damaged or cut short from here on."

    def _source(self, source: files.Source) -> Iterator[Item]:
        is_empty = True
        try:
            for document in formats.documents(source, self.options):
                if isinstance(document, LeftOut):
                    yield document
                    continue
                survey = self._survey(document, source.stream)
                records = Records(document.name, source.path.stem, source.event, self.options, survey)
                for item in self._document(document, records):
                    is_empty = is_empty and isinstance(item, LeftOut)
                    yield item
        except _FAULTS as error:
            yield Rejected(source.name, 1, self._why(error))
            return
        if not is_empty or source.is_companion() or files.is_split(source.name):  # A release's split may be empty.
            return
        # An archive may hold an empty file beside full ones, as doccano's does for a member who did nothing.
        note = LeftOut if source.archive else Rejected
        yield note(source.name, 1, "The file holds no posts.")

    def _document(self, document: Document, records: Records) -> Iterator[Item]:
        for item in _joined(self._items(document, records)):
            yield self._finished(item) if isinstance(item, Row) else item
        yield from records.left_out()
        for names, layout in itertools.islice(records.layouts.items(), 20):
            self._note_columns(names)
            self.roles = self.roles or layout.columns

    def _items(self, document: Document, records: Records) -> Iterator[tuple[Item, bool]]:
        """Each with whether it is one of several rows that Label Studio writes for a post."""
        line = 0
        try:
            for count, (line, found) in enumerate(document.read()):
                if count == self.most_rows:
                    self.stopped_early = True
                    return
                if isinstance(found, dict):
                    yield self._row(line, found, records), labels.is_label_studio_row(found)
                elif isinstance(found, Unreadable):
                    yield Rejected(document.name, line, str(found)), False
                else:
                    yield found, False
        except _FAULTS as error:
            yield Rejected(document.name, line + 1, self._why(error)), False

    def _row(self, line: int, record: Record, records: Records) -> Row | Rejected:
        try:
            return records.row(line, record)
        except Unreadable as error:
            return Rejected(records.file, line, str(error))

    def _note_columns(self, names: Iterable[str]) -> None:
        for name in names:
            is_new = name not in self.columns and name != tagged.TAGS
            if name and is_new and name.isprintable() and len(self.columns) < MOST_COLUMNS:
                self.columns.append(name)

    def _finished(self, row: Row) -> Row:
        if row.labels:
            name_types(row, self.type_codes, self.keep_untyped)
            if row.text:
                repair(row)
        return row

    def _survey(self, document: Document, stream: IO[bytes] | None = None) -> Survey:
        @cache
        def columns_of(names: tuple[str, ...]) -> dict[str, str]:
            return roles(names, self.options.columns)

        def cells(role: str, record: Record) -> Any:
            return record.get(columns_of(tuple(record)).get(role, ""))

        def order_of_dates() -> str:
            """01/02/2024 is settled by a 25/02/2024 further down its column."""
            orders = {date_order(cells("date", record)) for record in _look_through(document, stream, DATES_SCANNED)}
            orders.discard("")
            return orders.pop() if len(orders) == 1 else ""

        def marked_posts() -> Iterator[tuple[str, list[Mark]]]:
            for record in _look_through(document, stream, OFFSETS_SCANNED):
                text, items = cells("text", record), labels.as_list(cells("labels", record))
                if items and isinstance(text, str) and len(text) <= MAX_TEXT:
                    with contextlib.suppress(Unreadable):
                        yield text, labels.read_marks(items)

        return Survey(cache(order_of_dates), cache(lambda: offsets.likeliest_units(marked_posts())))


def _open_if_there(name: str) -> IO[bytes] | None:
    return Path(name).open("rb") if Path(name).is_file() else None


def _look_through(document: Document, stream: IO[bytes] | None, most: int) -> Iterator[Record]:
    """Reads a document from its top while it is being read, and then puts its stream back."""
    position = stream.tell() if stream else 0
    with contextlib.suppress(*_FAULTS):  # The reading proper reports these.
        for _, found in itertools.islice(document.read(), most):
            if isinstance(found, dict):
                yield found
    if stream:
        stream.seek(position)


def _joined(items: Iterable[tuple[Item, bool]]) -> Iterator[Item]:
    """Label Studio's rows of one post, which follow one another, are one row to us."""
    waiting: Row | None = None
    for item, is_partial in items:
        if waiting and is_partial and isinstance(item, Row) and _continues(waiting, item):
            waiting.labels |= item.labels
            waiting.repairs += item.repairs
            continue
        if waiting:
            yield waiting
            waiting = None
        if is_partial and isinstance(item, Row):
            waiting = item
        else:
            yield item
    if waiting:
        yield waiting


def _continues(first: Row, row: Row) -> bool:
    is_same_post = (first.external_id, first.text) == (row.external_id, row.text)
    return is_same_post and first.labels.keys().isdisjoint(row.labels)
