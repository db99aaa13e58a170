"""CSV, TSV and Excel: finding the header and the separator, and reading on past a broken row."""

import csv
import itertools
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from annotator.posts.reading.fields import roles
from annotator.posts.reading.files import Source, open_zip
from annotator.posts.reading.rows import Found, Unreadable

HEAD = 30  # a header is looked for in this many lines
MAX_SHEET_ROWS = 2**20  # Excel's own limit
SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"
Cells = tuple[int, Sequence[Any] | Unreadable]


class Header(NamedTuple):
    known: int  # how many of its columns mean something to us
    line: int
    names: list[str]
    separator: str = ""


class NoHeader(Unreadable):
    def __init__(self, rows: Iterable[Sequence[Any]]) -> None:
        self.names = [str(cell).strip() for cell in max(rows, key=len, default=[]) if cell]
        super().__init__(
            "No header with a column of text was found. Give the file a header row that calls it “text”, "
            "or name it with --column text=NAME. If the file is not UTF-8, give its --encoding."
        )


def find_header(head: Sequence[str], chosen: Mapping[str, str]) -> Header:
    """The line and separator that give the most known columns."""
    split = [(n, _split(line, sep), sep) for n, line in enumerate(head[:HEAD], 1) for sep in SEPARATORS]
    header = _best(split, chosen)
    return header._replace(separator=_ONE_COLUMN) if len(header.names) == 1 else header


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])


def _best(rows: Sequence[tuple[int, Sequence[Any], str]], chosen: Mapping[str, str]) -> Header:
    headers = []
    for line, cells, separator in rows:
        names = ["" if cell is None else str(cell).strip() for cell in cells]
        found = roles(names, chosen)
        if "text" in found or {"id", "labels"} <= found.keys():
            headers.append(Header(len(found), line, names, separator))
    if not headers:
        raise NoHeader(cells for _, cells, _ in rows[: 5 * len(SEPARATORS)])
    return max(headers, key=lambda header: (header.known, -header.line, len(header.names)))


def read_text_table(lines: Iterator[str], header: Header) -> Iterator[Found]:
    spaced = f"{header.separator} " in list(itertools.islice(lines, header.line))[-1]
    return _records(_cells(lines, header, spaced), header)


def _cells(lines: Iterator[str], header: Header, spaced: bool) -> Iterator[Cells]:
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    number = header.line + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.separator, skipinitialspace=spaced, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # A stray quotation mark must not swallow the rows after it.
            put_back.extendleft(reversed(taken[1:]))
            if header.separator in ("\t", _ONE_COLUMN):  # which are often written with no quoting at all
                yield number, taken[0].rstrip("\r\n").split(header.separator)
            else:
                reason = 'A cell is too long, or its quotation marks do not pair up. In a cell, write " as "".'
                yield number, Unreadable(reason)
            number += 1
            taken.clear()


def read_workbook(source: Source, chosen: Mapping[str, str]) -> Iterator[Found]:
    """Every visible sheet that has a header."""
    if "xl/workbook.xml" not in open_zip(source.stream, source.room).namelist():
        raise Unreadable("This kind of document cannot be read. Save it as CSV or as an Excel workbook (.xlsx).")
    headless, read = [], False
    for _, numbered in itertools.groupby(_sheet_rows(source), key=lambda row: row[0]):
        rows = ((line, cells) for _, line, cells in numbered)
        head = list(itertools.islice(rows, HEAD))
        try:
            header, read = _best([(line, cells, "") for line, cells in head], chosen), True
        except NoHeader as error:
            headless.append(error)
        else:
            yield from _records(itertools.chain(head[header.line :], rows), header)
    if headless and not read:
        raise headless[0]


def _sheet_rows(source: Source) -> Iterator[tuple[str, int, list[Any]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            rows = sheet.iter_rows(values_only=True) if sheet.sheet_state == "visible" else ()
            for line, row in enumerate(itertools.islice(rows, MAX_SHEET_ROWS), 1):
                yield sheet.title, line, [_cell(cell) for cell in row]
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise Unreadable("The workbook is damaged. Open it and save it again, or save it as CSV.") from error


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, int | float):  # Excel keeps 15 digits, so a longer number is no longer exact
        return float(value) if abs(value) >= 1e15 else str(value).removesuffix(".0")
    return "" if value is None else value


def _records(rows: Iterable[Cells], header: Header) -> Iterator[Found]:
    # Of two columns with one name, the first is read.
    names = [f"{name} {n}" if name in header.names[:n] else name for n, name in enumerate(header.names)]
    width = len(names)
    for line, cells in rows:
        if isinstance(cells, Unreadable):
            yield line, cells
        elif not any(str(cell).strip(" \t\x1a") for cell in cells) or cells == header.names:
            continue
        elif header.separator and any(cell.strip() for cell in cells[width:]):
            reason = f"The row has {len(cells)} cells and the header {width}. Put the text in quotation marks."
            yield line, Unreadable(reason)
        else:
            yield line, dict(itertools.zip_longest(names, cells[:width], fillvalue=""))
