"""Reading a file of any format into checked rows."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

from annotator.importing.options import Options
from annotator.importing.reading import file_names, files, formats, labels, tagged
from annotator.importing.reading.hints import FileHints
from annotator.importing.reading.records import RecordParser
from annotator.importing.reading.repair import map_types, repair
from annotator.importing.reading.rows import (
    ColumnNeeded,
    Document,
    LeftOut,
    Record,
    Rejected,
    Row,
    Skip,
    Unreadable,
)

Item = Row | Rejected | Skip | LeftOut

# A preview offers this many columns, from this many layouts of each file.
MAX_COLUMNS = 200
MAX_LAYOUTS_SHOWN = 20


class Reader:
    """Gives checked rows, with their mentions repaired and their types as codes, and says what it left out.

    `Reader(options, options.type_codes(project)).path("posts.csv")`

    With `keep_untyped`, a mention whose type is unknown or missing stays, with the type "". With
    `max_rows`, only the start of each file or sheet is read.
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
        except files.READ_ERRORS as error:
            yield Rejected(name, 1, self._explain(error))

    def records(self, values: Iterable[Any], name: str = "posts") -> Iterator[Item]:
        """Rows that a program holds, each as a line of JSONL would be."""
        numbered = list(enumerate(values, 1))
        document = Document(name, partial(formats.posts_in_json, numbered))
        hints = FileHints(document, self.options.columns)
        parser = RecordParser(name, name, files.UNNAMED, self.options, hints)
        return self._read_document(document, parser)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, ColumnNeeded):
            self._note_columns(error.names)
        if isinstance(error, UnicodeError):
            return "From here on the file is not in the encoding that it was read in. Give its own with --encoding."
        if isinstance(error, Unreadable):
            return str(error)
        return "The file is damaged or cut short from here on."

    def _read_source(self, source: files.Source) -> Iterator[Item]:
        is_empty = True
        try:
            for document in formats.documents(source, self.options):
                if isinstance(document, LeftOut):
                    yield document
                    continue
                hints = FileHints(document, self.options.columns, source.stream)
                parser = RecordParser(document.name, source.path.stem, source.event, self.options, hints)
                for item in self._read_document(document, parser):
                    is_empty = is_empty and isinstance(item, LeftOut)
                    yield item
        except files.READ_ERRORS as error:
            yield Rejected(source.name, 1, self._explain(error))
            return
        # A release's split may be empty.
        if not is_empty or source.is_companion() or file_names.is_split(source.name):
            return
        # An archive may hold an empty file beside full ones, as doccano's does for a member who did
        # nothing.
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
        except files.READ_ERRORS as error:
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


def _open_if_there(name: str) -> IO[bytes] | None:
    return Path(name).open("rb") if Path(name).is_file() else None


def _join_label_studio_rows(items: Iterable[tuple[Item, bool]]) -> Iterator[Item]:
    """Label Studio's rows of one post, which follow one another, are one row to us."""
    pending: Row | None = None
    for item, is_label_studio_row in items:
        if pending and is_label_studio_row and isinstance(item, Row) and _continues(pending, item):
            pending.labels |= item.labels
            pending.repairs += item.repairs
            continue
        if pending:
            yield pending
            pending = None
        if is_label_studio_row and isinstance(item, Row):
            pending = item
        else:
            yield item
    if pending:
        yield pending


def _continues(first: Row, row: Row) -> bool:
    is_same_post = (first.external_id, first.text) == (row.external_id, row.text)
    return is_same_post and first.labels.keys().isdisjoint(row.labels)
