"""Tables: finding the header and the separator, and reading on past a broken row."""

import csv
import itertools
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from annotator.importing.reading import twitter
from annotator.importing.reading.fields import likely_texts, roles, which_text
from annotator.importing.reading.rows import ColumnNeeded, Entry, Unreadable

HEAD_LINES = 30  # a header is looked for in this many lines
SEPARATORS = ",\t;|"
MAX_HEADER_LENGTH = 20_000
# When no header is found, the admin is offered the names in the widest of this many lines.
LINES_OFFERED = 5
# The separator for a table of one column: a character that posts do not hold.
_ONE_COLUMN = "\x1f"
Cells = tuple[int, Sequence[Any] | Unreadable]


class Header(NamedTuple):
    known: int  # how many of its columns mean something to us
    line: int
    names: list[str]
    separator: str = ""


class NoHeader(ColumnNeeded):
    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        reason = (
            "No header with a column of text was found. Add a header row that calls it “text”, "
            "or name it with --column text=NAME."
        )
        widest = max(rows, key=len, default=[])
        super().__init__(reason, filter(None, _names(widest)))


def find_header(head: Sequence[str], chosen_columns: Mapping[str, str]) -> Header:
    """The line and separator that give the most known columns."""
    candidates = []
    for number, line in enumerate(head[:HEAD_LINES], 1):
        for separator in SEPARATORS:
            candidates.append((number, _split(line, separator), separator))
    header = best_header(candidates, chosen_columns)
    if len(header.names) == 1:
        return header._replace(separator=_ONE_COLUMN)
    return header


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=separator, skipinitialspace=True), [])


def best_header(rows: Sequence[tuple[int, Sequence[Any], str]], chosen_columns: Mapping[str, str]) -> Header:
    """Each of the rows is a line's number, its cells, and the separator that gave them."""
    # With no column of text, a “Location” of plain words is not a list of labels.
    has_lists = any(_has_list(cells) for _, cells, _ in rows)
    headers = []
    for line, cells, separator in rows:
        names = _names(cells)
        columns = roles(names, chosen_columns)
        needs_no_text = "tokens" in columns or {"id", "labels"} <= columns.keys()
        if "text" in columns or (needs_no_text and has_lists):
            headers.append(Header(len(columns), line, names, separator))
    if not headers:
        raise NoHeader(cells for _, cells, _ in rows[: LINES_OFFERED * len(SEPARATORS)])
    return max(headers, key=lambda header: (header.known, -header.line, len(header.names)))


def _has_list(cells: Sequence[Any]) -> bool:
    return any(str(cell).lstrip().startswith("[") for cell in cells)


def _names(cells: Sequence[Any]) -> list[str]:
    """A name that is used again gets a number, so that each column can be chosen."""
    names = []
    uses: Counter[str] = Counter()
    for cell in cells:
        name = str(cell).strip()
        uses[name] += 1
        names.append(f"{name} ({uses[name]})" if name and uses[name] > 1 else name)
    return names


def _check_text_column(header: Header, chosen_columns: Mapping[str, str]) -> None:
    texts = likely_texts(header.names, chosen_columns)
    if len(texts) > 1:
        raise ColumnNeeded(which_text(texts), header.names)
    if texts == ["text"] and {"start_offset", "end_offset"} <= set(header.names):
        reason = "Each row seems to be a mention. If a column holds whole posts, name it with --column text=NAME."
        raise ColumnNeeded(reason, header.names)


def read_text_table(lines: Iterator[str], header: Header, chosen_columns: Mapping[str, str]) -> Iterator[Entry]:
    *_above, header_text = itertools.islice(lines, header.line)
    space_after_separator = f"{header.separator} " in header_text
    return table_records(_cells(lines, header, space_after_separator), header, chosen_columns)


def _cells(lines: Iterator[str], header: Header, space_after_separator: bool) -> Iterator[Cells]:
    # The lines of the row that is being read. If it is broken, all but the first are read again.
    row_lines: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while True:
            line = put_back.popleft() if put_back else next(lines, "")
            if not line:
                return
            row_lines.append(line)
            yield line

    number = header.line + 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=header.separator, skipinitialspace=space_after_separator, strict=True
            ):
                yield number, cells
                number += len(row_lines)
                row_lines.clear()
            return
        except csv.Error:
            # A stray quotation mark must not swallow the rows after it.
            put_back.extendleft(reversed(row_lines[1:]))
            # These two kinds of table are often written with no quoting at all.
            if header.separator in ("\t", _ONE_COLUMN):
                yield number, row_lines[0].rstrip("\r\n").split(header.separator)
            else:
                reason = 'A cell is too long, or its quotation marks do not pair up. In a cell, write " as "".'
                yield number, Unreadable(reason)
            number += 1
            row_lines.clear()


def table_records(rows: Iterable[Cells], header: Header, chosen_columns: Mapping[str, str]) -> Iterator[Entry]:
    _check_text_column(header, chosen_columns)
    width = len(header.names)
    from_twarc = twitter.is_twarc_table(header.names)
    for line, cells in rows:
        if isinstance(cells, Unreadable):
            yield line, cells
        elif not any(str(cell).strip(" \t\x1a") for cell in cells) or cells == header.names:
            continue
        elif header.separator and any(cell.strip() for cell in cells[width:]):
            reason = f"The row has {len(cells)} cells and the header {width}. Put the text in quotation marks."
            yield line, Unreadable(reason)
        else:
            record = dict(itertools.zip_longest(header.names, cells[:width], fillvalue=""))
            yield line, twitter.twarc_row(record) if from_twarc else record
