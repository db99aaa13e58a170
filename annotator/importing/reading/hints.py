"""What one row cannot show but its whole file may: the order of its dates, and what its offsets count."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import IO, Any

from annotator.importing.reading import labels, offsets
from annotator.importing.reading.dates import date_order
from annotator.importing.reading.fields import roles
from annotator.importing.reading.files import READ_ERRORS
from annotator.importing.reading.rows import MAX_TEXT, Document, Mark, Record, Unreadable

ROWS_SCANNED_FOR_DATES = 200_000
ROWS_SCANNED_FOR_OFFSETS = 5000


class FileHints:
    """Each hint takes another pass over the file, so it is worked out only when a row needs it."""

    def __init__(self, document: Document, chosen_columns: Mapping[str, str], stream: IO[bytes] | None = None) -> None:
        self.document = document
        self.chosen_columns = chosen_columns
        self.stream = stream
        self._roles: dict[tuple[str, ...], dict[str, str]] = {}

    @cached_property
    def date_order(self) -> str:
        """01/02/2024 is settled by a 25/02/2024 further down its column."""
        orders = set()
        for record in self._scan(ROWS_SCANNED_FOR_DATES):
            orders.add(date_order(self._cell(record, "date")))
        orders.discard("")
        return orders.pop() if len(orders) == 1 else ""

    @cached_property
    def offset_units(self) -> list[str]:
        return offsets.likeliest_units(self._marked_posts())

    def _marked_posts(self) -> Iterator[tuple[str, list[Mark]]]:
        for record in self._scan(ROWS_SCANNED_FOR_OFFSETS):
            text = self._cell(record, "text")
            items = labels.as_list(self._cell(record, "labels"))
            if items and isinstance(text, str) and len(text) <= MAX_TEXT:
                with contextlib.suppress(Unreadable):
                    yield text, labels.read_marks(items)

    def _cell(self, record: Record, role: str) -> Any:
        names = tuple(record)
        if names not in self._roles:
            self._roles[names] = roles(names, self.chosen_columns)
        return record.get(self._roles[names].get(role, ""))

    def _scan(self, limit: int) -> Iterator[Record]:
        """Read the document from its top, and then put the stream back for the main pass."""
        position = self.stream.tell() if self.stream else 0
        # The main pass reports these errors when it reaches them.
        with contextlib.suppress(*READ_ERRORS):
            for _line, entry in itertools.islice(self.document.read(), limit):
                if isinstance(entry, dict):
                    yield entry
        if self.stream:
            self.stream.seek(position)
