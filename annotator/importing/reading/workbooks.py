"""Excel workbooks, a sheet at a time."""

import contextlib
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from annotator.importing.reading import tables
from annotator.importing.reading.fields import MIN_ROUNDED_NUMBER
from annotator.importing.reading.files import BLOCK, MB, Source, open_zip
from annotator.importing.reading.rows import Document, Entry, LeftOut, Unreadable, quoted

# A workbook's XML takes far longer to read than other text of its size, so it has limits of its
# own.
MAX_RATIO = 100
MIN_UNPACKED = 2 * MB
MAX_ROW_ELEMENTS = 100_000  # Excel allows 16,384 cells, of a few elements each.
MAX_ROWS = 2**21  # in all sheets, empty ones too
MAX_SHEETS = 200
MAX_COLUMNS = 500
_ROW_START = re.compile(rb"<(?:\w+:)?row[ />]")
_SHEET = re.compile(rb"<(?:\w+:)?sheet\s")
_SAVE_AS_CSV = "Delete what holds no posts, or save the sheet as CSV."


def sheets(source: Source, chosen_columns: Mapping[str, str]) -> Iterator[Document | LeftOut]:
    """First the sheets that cannot be read, each with the reason, and then the others."""
    _check_size(source)
    rows_read = itertools.count()
    readable = []
    without_header = []
    for sheet in _load(source).worksheets:
        name = f"{source.name}, sheet {quoted(sheet.title)}"
        head = _head(sheet)
        if not any(cells for _, cells, _ in head):
            yield from _note_if_not_empty(sheet, name, rows_read)
        elif sheet.sheet_state != "visible":
            yield LeftOut(name, 1, "The sheet is hidden, and was not read.")
        else:
            try:
                header = tables.best_header(head, chosen_columns)
            except tables.NoHeader as error:
                without_header.append((name, error))
            else:
                readable.append(Document(name, partial(_records, sheet, name, header, chosen_columns, rows_read)))
    for name, no_header in without_header:
        if readable:
            yield LeftOut(name, 1, f"The sheet was not read. {no_header}")
        else:
            yield Document(name, partial(_refuse, no_header))
    yield from readable


def _refuse(error: Unreadable) -> Iterator[Entry]:
    raise error


def _check_size(source: Source) -> None:
    size = source.stream.seek(0, io.SEEK_END)
    archive = open_zip(source.stream, source.max_bytes)
    if "xl/workbook.xml" not in archive.namelist():
        raise Unreadable("This kind of document cannot be read. Save it as CSV or as an Excel workbook (.xlsx).")
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(MIN_UNPACKED, MAX_RATIO * size):
        raise Unreadable(f"The workbook unpacks to more than {MAX_RATIO} times its size. {_SAVE_AS_CSV}")
    if len(_SHEET.findall(archive.read("xl/workbook.xml"))) > MAX_SHEETS:
        raise Unreadable(f"The workbook has more than {MAX_SHEETS} sheets. {_SAVE_AS_CSV}")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml") and _has_huge_row(archive, name):
            raise Unreadable(f"A row has more cells than Excel allows. {_SAVE_AS_CSV}")


def _has_huge_row(archive: zipfile.ZipFile, name: str) -> bool:
    """openpyxl holds a whole row in memory before it gives any of it."""
    cells = 0
    with archive.open(name) as xml:
        while block := xml.read(BLOCK):
            if b"</sheetData>" in block:
                return False  # What follows, such as the list of links, is no row.
            cells = 0 if _ROW_START.search(block) else cells + block.count(b"<")
            if cells > MAX_ROW_ELEMENTS:
                return True
    return False


@contextlib.contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise Unreadable("The workbook is damaged. Open it and save it again, or save it as CSV.") from error


def _load(source: Source) -> Any:
    import openpyxl

    with _reporting_damage(), warnings.catch_warnings(action="ignore"):  # It warns about styles.
        return openpyxl.load_workbook(source.stream, read_only=True, data_only=True)


def _values(sheet: Any, **limits: int) -> Iterator[tuple[Any, ...]]:
    with _reporting_damage():
        sheet.reset_dimensions()  # Some programs write wrong ones.
        yield from sheet.iter_rows(values_only=True, **limits)


def _head(sheet: Any) -> list[tuple[int, list[Any], str]]:
    head = []
    for line, values in enumerate(_values(sheet, max_row=tables.HEAD_LINES, max_col=MAX_COLUMNS), 1):
        filled_columns = [column for column, value in enumerate(values, 1) if value is not None]
        width = max(filled_columns, default=0)
        head.append((line, [_cell(value) for value in values[:width]], ""))
    return head


def _filled_rows(sheet: Any, rows_read: Iterator[int]) -> Iterator[tuple[int, tuple[Any, ...]]]:
    for line, values in enumerate(_values(sheet), 1):
        if next(rows_read) > MAX_ROWS:
            raise Unreadable(f"The workbook has more than {MAX_ROWS:,} rows. {_SAVE_AS_CSV}")
        if values and values.count(None) < len(values):
            yield line, values


def _note_if_not_empty(sheet: Any, name: str, rows_read: Iterator[int]) -> Iterator[LeftOut]:
    for line, _ in itertools.islice(_filled_rows(sheet, rows_read), 1):
        where = f"its first {tables.HEAD_LINES} rows and {MAX_COLUMNS} columns"
        yield LeftOut(name, line, f"The sheet has no header in {where}, and was not read.")


def _records(
    sheet: Any, name: str, header: tables.Header, chosen_columns: Mapping[str, str], rows_read: Iterator[int]
) -> Iterator[Entry]:
    width = len(header.names)
    lines_too_wide: list[int] = []

    def rows() -> Iterator[tables.Cells]:
        for line, values in _filled_rows(sheet, rows_read):
            if line <= header.line:
                continue
            if not lines_too_wide and any(values[width:]):
                lines_too_wide.append(line)
            yield line, [_cell(value) for value in values[:width]]

    yield from tables.table_records(rows(), header, chosen_columns)
    for line in lines_too_wide:
        yield line, LeftOut(name, line, "Cells to the right of the header's last column were not read.")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, int | float):  # Excel keeps 15 digits, so a longer number is no longer exact.
        return float(value) if abs(value) >= MIN_ROUNDED_NUMBER else str(value).removesuffix(".0")
    return "" if value is None else value
