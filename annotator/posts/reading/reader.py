"""One way in for every format."""

import contextlib
import itertools
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import IO, Any

from annotator.posts.options import Options
from annotator.posts.reading import conll, files, jsons, social, tables
from annotator.posts.reading.fields import date_order, roles
from annotator.posts.reading.labels import is_label_studio_row, is_label_studio_task
from annotator.posts.reading.records import Records
from annotator.posts.reading.repair import name_types, repair
from annotator.posts.reading.rows import Found, Rejected, Row, Skip, Unreadable

Item = Row | Rejected | Skip
DATES_SCANNED = 200_000
# What the libraries raise for a damaged archive.
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError)


class Reader:
    """Gives checked rows, with their mentions repaired and their types as codes, and says which rows it could not.

    `Reader(options, options.type_codes(project)).path("posts.csv")`
    """

    def __init__(self, options: Options, type_codes: Mapping[str, str]) -> None:
        self.options, self.type_codes = options, type_codes
        # Of the first file, for a preview: its columns, and which of them was taken for what.
        self.columns: list[str] = []
        self.roles: dict[str, str] = {}

    def path(self, path: str | Path) -> Iterator[Item]:
        with Path(path).open("rb") as stream:
            yield from self.file(str(path), stream)

    def file(self, name: str, stream: IO[bytes]) -> Iterator[Item]:
        line, empty = 0, True
        try:
            for source in files.sources(name, stream):
                name, line = source.name, 0
                try:
                    for line, item in self._source(source):  # noqa: B007
                        empty = False
                        yield item
                except (Unreadable, UnicodeError) as error:
                    empty = False
                    yield Rejected(name, line + 1, self._why(error))
        except (Unreadable, *_DAMAGE) as error:
            yield Rejected(name, line + 1, self._why(error))
        else:
            # A release's dev or test file may be empty.
            if empty and not files.is_split(name):
                yield Rejected(name, 1, "The file holds no posts.")

    def records(self, values: Iterable[Any], name: str = "posts") -> Iterator[Item]:
        """Rows that a program holds, each as a line of JSONL would be."""
        found = _posts(enumerate(values, 1))
        return (item for _, item in self._rows(found, Records(name, name, files.UNNAMED, self.options)))

    def _why(self, error: Exception) -> str:
        if isinstance(error, tables.NoHeader):
            self.columns = self.columns or error.names
        if isinstance(error, UnicodeError):
            return "From here on the file is not in the encoding that it was read in. Give its own with --encoding."
        return str(error) if isinstance(error, Unreadable) else "The file is damaged or cut short from here on."

    def _source(self, source: files.Source) -> Iterator[tuple[int, Item]]:
        @cache
        def dates() -> str:
            """01/02/2024 is settled by a 25/02/2024 further down its column."""
            at, orders = source.stream.tell(), set()
            with contextlib.suppress(Unreadable, UnicodeError, *_DAMAGE):  # which the reading proper reports
                for _, record in itertools.islice(self._found(source), DATES_SCANNED):
                    if isinstance(record, dict) and (column := records.layouts.get(tuple(record))):
                        orders.add(date_order(record.get(column.get("date", ""))))
            source.stream.seek(at)
            return max(orders) if len(orders - {""}) == 1 else ""

        records = Records(source.name, source.path.stem, source.event, self.options, dates)
        return self._rows(self._found(source), records)

    def _found(self, source: files.Source) -> Iterator[Found]:
        encoding, chosen, suffix = self.options.encoding, self.options.columns, source.path.suffix.lower()
        if files.starts_with(source.stream, files.ZIP):
            return tables.read_workbook(source, chosen)
        if files.starts_with(source.stream, files.OLD_OFFICE):
            raise Unreadable("This is an old Excel file, or one with a password. Save it as .xlsx or as CSV.")
        start = next(source.text(encoding), "")
        if "\0" in start[:4] or start.count("\0") > 10 + len(start) / 20:
            raise Unreadable("This is not text in the encoding it was read in. For UTF-16, give --encoding utf-16.")
        if suffix in files.JSON or jsons.looks_like_json(start):
            return _posts(jsons.values(source.text(encoding)))
        head = list(itertools.islice(source.lines(encoding), tables.HEAD))
        if suffix in files.CONLL or conll.looks_like_conll(head):
            return conll.read_conll(source.lines(encoding))
        plain = suffix in (".txt", "") and not chosen.get("text")
        try:
            header = tables.find_header(head, chosen)
            # A post such as “Stuck on the roof, text, do not call” is no header.
            first = not "".join(head[: header.line - 1]).strip()
            if not plain or header.known > 1 or (first and header.separator not in ",;|"):
                return tables.read_text_table(source.lines(encoding), header)
        except tables.NoHeader:
            filled = [line for line in head if line.strip()]
            if filled and (not plain or (len(filled) > 1 and all("\t" in line.strip() for line in filled))):
                raise
        lines = enumerate(source.lines(encoding), 1)
        return ((number, {"text": line.strip()}) for number, line in lines if line.strip(" \t\r\n\x1a"))

    def _rows(self, found: Iterable[Found], records: Records) -> Iterator[tuple[int, Item]]:
        waiting: Row | None = None  # Label Studio's rows of one post, which follow one another, are one row to us
        for line, record in found:
            item = self._row(line, record, records)
            partial = isinstance(record, dict) and is_label_studio_row(record)
            if waiting and partial and isinstance(item, Row) and _continues(waiting, item):
                waiting.labels |= item.labels
                waiting.repairs += item.repairs
                continue
            if waiting:
                yield waiting.line, self._finished(waiting)
            waiting = item if partial and isinstance(item, Row) else None
            if not waiting:
                yield line, self._finished(item) if isinstance(item, Row) else item
        if waiting:
            yield waiting.line, self._finished(waiting)

    def _row(self, line: int, record: Any, records: Records) -> Item:
        if not isinstance(record, dict):
            return record if isinstance(record, Skip) else Rejected(records.file, line, str(record))
        if not self.columns:
            self.columns = list(record["data"] if is_label_studio_task(record) else record)
            self.roles = roles(self.columns, self.options.columns)
        try:
            return records.row(line, record)
        except Unreadable as error:
            return Rejected(records.file, line, str(error))

    def _finished(self, row: Row) -> Row:
        if row.labels:
            name_types(row, self.type_codes)
            if row.text:
                repair(row)
        return row


def _continues(first: Row, row: Row) -> bool:
    return (first.external_id, first.text) == (row.external_id, row.text) and first.labels.keys().isdisjoint(row.labels)


def _posts(values: Iterable[tuple[int, Any]]) -> Iterator[Found]:
    for line, value in values:
        for post in social.posts_in(value) if isinstance(value, dict) else [value]:
            known = isinstance(post, dict | Skip | Unreadable)
            yield line, post if known else Unreadable('A post is an object such as {"id": "1", "text": "…"}.')
