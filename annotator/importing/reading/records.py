"""From a record, whatever format it came in, to a checked row."""

import re
import unicodedata
from typing import Any, NamedTuple

from annotator.importing.options import Options
from annotator.importing.post_ids import id_from_text
from annotator.importing.reading import labels, offsets, tagged
from annotator.importing.reading.dates import AmbiguousDate, read_date
from annotator.importing.reading.fields import likely_texts, read_id, roles, which_text
from annotator.importing.reading.hints import FileHints
from annotator.importing.reading.rows import MAX_TEXT, LeftOut, Mark, Record, Row, Unreadable, quoted, quoted_list

MAX_LAYOUTS = 1000
MAX_NAME = 200
MAX_THREAD_ID = 300
# This many rows and columns are searched for labels that are not being read.
ROWS_SEARCHED = 200
COLUMNS_SEARCHED = 100
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")
# These are read, though they have no role of their own.
_TOOLS_FIELDS = {"", "text_crc32", "annotation_id", "was_cancelled", "answer", "_annotator_id", tagged.TAGS}


class Layout(NamedTuple):
    """What a row's columns hold."""

    columns: dict[str, str]  # from a role to the column's name
    likely_texts: list[str]
    unread: list[str]


class RecordParser:
    """Reads the records of one file or sheet."""

    def __init__(self, file: str, stem: str, event: str, options: Options, hints: FileHints) -> None:
        self.file = file
        self.stem = stem
        self.event = event
        self.options = options
        self.hints = hints
        self.layouts: dict[tuple[str, ...], Layout] = {}
        self.has_ids = False
        self.rows = 0
        # From the name of each column that was not read to the line where that was first so.
        self.unread: dict[str, int] = {}
        self.unread_labels: dict[str, int] = {}

    def row(self, line: int, record: Record) -> Row:
        task = record if labels.is_label_studio_task(record) else None
        if task:
            record = task["data"]
        if "tokens" in record or "words" in record:
            record = tagged.with_text_and_spans(record, self.options.columns)
        layout = self._layout(line, record)
        columns = layout.columns
        event = self.options.event or self._read_name(record, columns, "event")
        row = Row(self.file, line, "", "", event or self.event, event_is_named=bool(event))
        if "text" in columns:
            row.text = self._read_text(record[self._text_column(record, layout)], row)
        else:
            row.checksum = str(record.get("text_crc32") or "")
        if "id" in columns:
            row.external_id = read_id(record[columns["id"]])
            self.has_ids = True
        elif self.has_ids and not task:
            raise Unreadable("The row has no id, though the rows before it have.")
        self._read_metadata(row, record, columns)
        if not row.text:
            self._check_row_without_text(row, record, columns)
            row.has_text = False
        if self.options.labels != "ignore" or self.options.sample_by == "types":
            self._read_labels(row, record, columns, task)
            self._look_for_unread_labels(line, record, layout)
        if not row.external_id:
            row.external_id = id_from_text(row.text)
            row.id_is_made = True
            row.known_by_text = bool(row.labels or task)
        return row

    def left_out(self) -> list[LeftOut]:
        """The columns that were not read, in the rows so far."""
        notes = []
        for name, line in self.unread_labels.items():
            reason = (
                f"The labels in {quoted(name)} were left out. A list of mentions, or of tags such as B-LOC, "
                "is read if you name its column with --column labels=NAME."
            )
            notes.append(LeftOut(self.file, line, reason))
        others = [name for name in self.unread if name not in self.unread_labels]
        if others:
            reason = f"These columns were not stored: {quoted_list(others)}."
            notes.append(LeftOut(self.file, self.unread[others[0]], reason))
        return notes

    def _layout(self, line: int, record: Record) -> Layout:
        names = tuple(record)
        layout = self.layouts.get(names)
        if layout is None:
            layout = self._new_layout(names)
            if len(self.layouts) < MAX_LAYOUTS:
                self.layouts[names] = layout
                self.unread = dict.fromkeys(layout.unread, line) | self.unread
        for role, wanted in self.options.columns.items():
            if wanted and role not in layout.columns and role != "labels":  # A row need not be labelled.
                raise Unreadable(f"The row has no column {quoted(wanted)}, which was named for the {role}.")
        return layout

    def _new_layout(self, names: tuple[str, ...]) -> Layout:
        chosen_columns = self.options.columns
        columns = roles(names, chosen_columns)
        if "annotation_id" in names and columns.get("date") == "created_at":  # when the annotation was made
            del columns["date"]
        if tagged.TAGS in names and chosen_columns.get("labels") != "":
            columns["labels"] = tagged.TAGS
        read = _TOOLS_FIELDS | set(columns.values())
        unread = [name for name in names if name not in read]
        return Layout(columns, likely_texts(names, chosen_columns), unread)

    def _text_column(self, record: Record, layout: Layout) -> str:
        if len(layout.likely_texts) > 1:
            texts = {record[name] for name in layout.likely_texts if isinstance(record[name], str)}
            if len(texts) > 1:
                raise Unreadable(which_text(layout.likely_texts))
        return layout.columns["text"]

    def _check_row_without_text(self, row: Row, record: Record, columns: dict[str, str]) -> None:
        """Only an id with a list of labels does without."""
        if "text" in columns:
            raise Unreadable("The row has no text.")
        if row.external_id and "labels" in columns:
            value = record[columns["labels"]]
            if not value or isinstance(value, list) or str(value).lstrip().startswith("["):
                return
        raise Unreadable("The row has no text. Name it with --column text=NAME.")

    def _look_for_unread_labels(self, line: int, record: Record, layout: Layout) -> None:
        self.rows += 1
        if self.rows > ROWS_SEARCHED:
            return
        for name in layout.unread[:COLUMNS_SEARCHED]:
            if tagged.is_tags_name(name) or labels.looks_like_labels(record[name]):
                self.unread_labels.setdefault(name, line)

    def _read_text(self, value: Any, row: Row) -> str:
        if not isinstance(value, str | None):
            raise Unreadable("The text is not a string.")
        if not value or value.isspace():
            return ""
        if len(value) > MAX_TEXT:
            raise Unreadable(f"The text is longer than {MAX_TEXT:,} characters.")
        try:
            value.encode()
        except UnicodeEncodeError:
            self._check_encoding(value)
            value = _HALF_EMOJI.sub("\ufffd", value)
            row.repairs.append("Half of an emoji was replaced with \ufffd.")
        if "\0" in value:
            raise Unreadable("The text holds a NUL character. Remove it, and import the file again.")
        return value

    def _check_encoding(self, value: str) -> None:
        if _STRAY_BYTE.search(value):
            raise Unreadable(
                f"The row is not in the encoding {self.options.encoding}. Give the file's own with --encoding: "
                "Windows saves Arabic as windows-1256 and English as windows-1252."
            )

    def _read_name(self, record: Record, columns: dict[str, str], role: str) -> str:
        value = record[columns[role]] if role in columns else None
        return "" if value is None else self._checked_name(value, role)

    def _checked_name(self, value: Any, role: str) -> str:
        if isinstance(value, str | int):
            name = " ".join(unicodedata.normalize("NFC", str(value)).split())
            self._check_encoding(name)
            if len(name) <= MAX_NAME and "\0" not in name and not _HALF_EMOJI.search(name):
                return name
        raise Unreadable(f"The {role} is not a name of at most {MAX_NAME} characters.")

    def _read_metadata(self, row: Row, record: Record, columns: dict[str, str]) -> None:
        if "date" in columns and record[columns["date"]]:
            self._read_date(record[columns["date"]], row)
        if "thread" in columns:
            thread = record[columns["thread"]]
            if isinstance(thread, str | int) and str(thread).isprintable():
                row.thread = str(thread)[:MAX_THREAD_ID]
        if "language" in columns:
            language = record[columns["language"]]
            if isinstance(language, str):
                row.language = language.strip()[:2].lower()

    def _read_date(self, value: Any, row: Row) -> None:
        try:
            try:
                row.posted_at = read_date(value, self.options.dates)
            except AmbiguousDate:
                row.posted_at = read_date(value, self.hints.date_order)
        except ValueError:
            if str(value).strip():
                row.repairs.append(f"The date {quoted(value)} cannot be read, so the post has none.")

    def _read_labels(self, row: Row, record: Record, columns: dict[str, str], task: Record | None) -> None:
        mode = self.options.labels
        items = self._mentions(row, record, columns)
        counted_in = self.options.offsets
        if task:
            answers = labels.label_studio_answers(task, with_predictions=mode == "suggest", gold=mode == "gold")
        elif labels.is_label_studio_row(record):
            row.known_by_text = columns.get("id") == "id"
            annotator = labels.label_studio_name(record["annotator"])
            answers = {annotator: items or []} if annotator and not record.get("was_cancelled") else {}
        elif "answer" in record and labels.prodigy_answer(record):
            answers = self._prodigy_answers(row, record, columns, items)
        elif items is None or ("annotator_kind" in record and record.get("stage") != "label"):
            # A release's raw annotations also hold reviews and corrections, which are not votes.
            return
        elif columns["labels"] != "location_mentions" and labels.is_doccano(record, items):
            row.known_by_text = columns.get("id") == "id"
            row.by_team = "Comments" in record
            row.maybe_unseen = not items
            if items:
                row.labels[self._annotator("")] = self._doccano_marks(items, row.text)
            return
        else:
            answers = {self._read_name(record, columns, "annotator"): items}
        if len(answers) > labels.MAX_ANNOTATORS:
            raise Unreadable(f"The post has more than {labels.MAX_ANNOTATORS} annotators.")
        row.by_team = any(answers)
        for annotator, mentions in answers.items():
            marks = labels.read_marks(mentions)
            if counted_in and row.text:
                marks = offsets.in_code_points(marks, row.text, counted_in)
            row.labels[self._annotator(annotator)] = marks

    def _mentions(self, row: Row, record: Record, columns: dict[str, str]) -> list[Any] | None:
        """The list in the row's column of labels. None if it has no such list."""
        name = columns.get("labels")
        if not name:
            return None
        is_chosen = "labels" in self.options.columns
        certain = is_chosen or name in ("location_mentions", "spans", tagged.TAGS) or "text" not in columns
        items = labels.mentions_in(record[name], certain)
        if items is None and record[name]:
            self.unread_labels.setdefault(name, row.line)
        return items

    def _prodigy_answers(
        self, row: Row, record: Record, columns: dict[str, str], items: list[Any] | None
    ) -> dict[str, list[Any]]:
        answer = labels.prodigy_answer(record)
        if answer != "accept":
            row.repairs.append(f"Its annotator chose “{answer}”, so the post was taken without its labels.")
            return {}
        # Prodigy leaves `spans` out if there are none, and also in tasks that are not about spans.
        if items is None and not str(record.get("_view_id")).startswith(("ner", "spans")):
            return {}
        annotator = self._read_name(record, columns, "annotator") or str(record.get("_annotator_id") or "")
        return {annotator: items or []}

    def _doccano_marks(self, items: list[Any], text: str) -> list[Mark]:
        marks = labels.read_marks(items)
        if self.options.offsets:
            return offsets.in_code_points(marks, text, self.options.offsets)
        return offsets.convert_ambiguous(marks, text, lambda: self.hints.offset_units)

    def _annotator(self, named: str) -> str:
        if named:
            return self._checked_name(named, "annotator")
        return self.options.annotator or self.stem[:MAX_NAME]
