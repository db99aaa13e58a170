"""From a record, whatever format it came in, to a checked row."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from annotator.posts.options import Options
from annotator.posts.reading import labels
from annotator.posts.reading.fields import AmbiguousDate, read_date, read_id, roles
from annotator.posts.reading.rows import Mark, Record, Row, Unreadable, quoted
from modelserver.privacy import mask

MAX_TEXT = 50_000
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")


class Records:
    """Reads the records of one file."""

    def __init__(self, file: str, stem: str, event: str, options: Options, dates: Callable[[], str] = str) -> None:
        """`dates` looks through the file for the order of day and month."""
        self.file, self.stem, self.event, self.options, self.dates = file, stem, event, options, dates
        self.layouts: dict[tuple[str, ...], dict[str, str]] = {}
        self.has_ids = False

    def row(self, line: int, record: Record) -> Row:
        task = record if labels.is_label_studio_task(record) else None
        if task:
            record = task["data"]
        column = self._layout(tuple(record))
        row = Row(self.file, line, "", "", self.options.event or self._name(record, column, "event") or self.event)
        if "text" in column:
            row.text = self._text(record[column["text"]], row)
        else:
            row.checksum = str(record.get("text_crc32") or "")
        if "id" in column:
            row.external_id, self.has_ids = read_id(record[column["id"]]), True
        elif self.has_ids and not task:
            raise Unreadable("The row has no id, though the rows before it have.")
        if "date" in column and (value := record[column["date"]]):
            self._date(value, row)
        if "thread" in column and isinstance(value := record[column["thread"]], str | int):
            row.thread = str(value)[:300] if str(value).isprintable() else ""
        if "language" in column and isinstance(value := record[column["language"]], str):
            row.language = value.strip()[:2].lower()
        if self.options.labels != "ignore" or self.options.sample_by == "types":
            self._labels(row, record, column, task)
        if not row.text and ("text" in column or "labels" not in column or not row.external_id):
            raise Unreadable("The row has no text." + ("" if "text" in column else " Name it with --column text=NAME."))
        if not row.external_id:
            # Of the masked text, as a hash of the real one would let a masked number be guessed.
            row.external_id = "text-" + hashlib.sha256(mask(row.text).encode()).hexdigest()[:20]
            row.known_by_text = bool(row.labels or task)
        return row

    def _layout(self, names: tuple[str, ...]) -> dict[str, str]:
        if (column := self.layouts.get(names)) is None:
            column = roles(names, self.options.columns)
            if "annotation_id" in names and column.get("date") == "created_at":  # when the annotation was made
                del column["date"]
            if len(self.layouts) < 1000:
                self.layouts[names] = column
        for role, wanted in self.options.columns.items():
            if wanted and role not in column:
                raise Unreadable(f"The row has no column {quoted(wanted)}, which was named for the {role}.")
        return column

    def _text(self, value: Any, row: Row) -> str:
        if not isinstance(value, str | None):
            raise Unreadable("The text is not a string.")
        if not value or value.isspace():
            return ""
        if len(value) > MAX_TEXT:
            raise Unreadable(f"The text is longer than {MAX_TEXT:,} characters.")
        try:
            value.encode()
        except UnicodeEncodeError:
            self._check_bytes(value)
            value = _HALF_EMOJI.sub("\ufffd", value)
            row.repairs.append("Half of an emoji was replaced with \ufffd.")
        if "\0" in value:
            raise Unreadable("The text holds a NUL character. Remove it, and import the file again.")
        return value

    def _check_bytes(self, value: str) -> None:
        if _STRAY_BYTE.search(value):
            raise Unreadable(
                f"The row is not in the encoding {self.options.encoding}. Give the file's own with --encoding: "
                "Windows saves Arabic as windows-1256 and English as windows-1252."
            )

    def _name(self, record: Record, column: dict[str, str], role: str) -> str:
        if role not in column or (value := record[column[role]]) is None:
            return ""
        return self._checked_name(value, role)

    def _checked_name(self, value: Any, role: str) -> str:
        name = " ".join(unicodedata.normalize("NFC", str(value)).split()) if isinstance(value, str | int) else "\0"
        self._check_bytes(name)
        if len(name) > 200 or "\0" in name or _HALF_EMOJI.search(name):
            raise Unreadable(f"The {role} is not a name of at most 200 characters.")
        return name

    def _date(self, value: Any, row: Row) -> None:
        try:
            try:
                row.posted_at = read_date(value, self.options.dates)
            except AmbiguousDate:
                row.posted_at = read_date(value, self.dates())
        except ValueError:
            if str(value).strip():
                row.repairs.append(f"The date {quoted(value)} cannot be read, so the post has none.")

    def _labels(self, row: Row, record: Record, column: dict[str, str], task: Record | None) -> None:
        mode, name = self.options.labels, column.get("labels")
        certain = name in ("location_mentions", "spans") or "text" not in column
        items = labels.listed(record[name], certain) if name else None
        if task:
            answers = labels.label_studio_answers(task, with_predictions=mode == "suggest", gold=mode == "gold")
        elif labels.is_label_studio_row(record):
            row.known_by_text = column.get("id") == "id"
            who = labels.label_studio_name(record["annotator"])
            answers = {who: items or []} if who and not record.get("was_cancelled") else {}
        elif items is None or ("annotator_kind" in record and record.get("stage") != "label"):
            # A release's raw annotations also hold reviews and corrections, which are not votes.
            return
        elif name != "location_mentions" and labels.is_doccano(record, items):
            row.known_by_text = column.get("id") == "id"
            row.by_team, row.maybe_unseen = "Comments" in record, not items
            if marks := labels.read_marks(items):
                row.labels[self._annotator("")] = [self._from_utf16(mark, row.text) for mark in marks]
            return
        else:
            answers = {self._name(record, column, "annotator"): items}
        row.by_team = any(answers)
        for who, theirs in answers.items():
            row.labels[self._annotator(who)] = labels.read_marks(theirs)

    def _annotator(self, named: str) -> str:
        return self._checked_name(named, "annotator") if named else self.options.annotator or self.stem[:200]

    @staticmethod
    def _from_utf16(mark: Mark, text: str) -> Mark:
        return mark._replace(start=labels.from_utf16(text, mark.start), end=labels.from_utf16(text, mark.end))
