"""JSON, JSONL and the X archive's script, a value at a time, so that a large file needs little memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.importing.reading.files import MAX_ROW, TOO_LONG
from annotator.importing.reading.rows import Unreadable

MAX_DEPTH = 100
TOO_DEEP = "The JSON is nested too deeply."
_SCRIPT = r"window\.YTD\.[\w.]+\s*="
_START = re.compile(rf"\s*(?:{_SCRIPT}\s*)?(\[)?")
_LOOKS_LIKE = re.compile(rf'\s*(?:{_SCRIPT}|(?:\[\s*)?\{{\s*"[^"\n]*"\s*:)')
# A Telegram chat is one object, often a very large one, so its messages are read as the list.
_TELEGRAM_CHAT = re.compile(
    r'\{(?:\s*"name"\s*:\s*(?:"(?:[^"\\]|\\.)*"|null)\s*,)?\s*"type"\s*:\s*"\w+"\s*,'
    r'\s*"id"\s*:\s*(?P<chat>-?\d{1,20})\s*,\s*"messages"\s*:\s*\['
)
_BETWEEN = re.compile(r"[\s,;\ufeff\x1a\x1e]*")
_LINE_END = re.compile(r"[\r\n]")
_decode = json.JSONDecoder().raw_decode


def looks_like_json(head: str) -> bool:
    return bool(_LOOKS_LIKE.match(head))


def too_deep(value: Any, room: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not room or any(too_deep(item, room - 1) for item in inner if isinstance(item, dict | list))


class _Window:
    """The part of a text that is being read."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces, self.text, self.at, self.line = pieces, "", 0, 1

    def widen(self) -> bool:
        """Doubles, so that a long value is parsed only a few times. False at the end of the file."""
        kept = self.text = self.text[self.at :]
        self.at = 0
        if len(kept) > MAX_ROW:
            raise Unreadable(TOO_LONG)
        more, size = [], 0
        for piece in self.pieces:
            more.append(piece)
            if (size := size + len(piece)) > min(len(kept), MAX_ROW - len(kept)):
                break
        self.text += "".join(more)
        return len(self.text) > len(kept)

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def next_character(self) -> str:
        while True:
            self.move(_BETWEEN.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self.widen():
                return self.text[self.at : self.at + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.at)
            except json.JSONDecodeError as error:
                # No JSON token goes over a line's end, so more text cannot mend a fault that one follows.
                if _LINE_END.search(self.text, error.pos) or not self.widen():
                    raise
            else:
                self.move(end)
                return value

    def rest_of_line(self) -> str:
        while not (end := _LINE_END.search(self.text, self.at)) and self.widen():
            pass
        start, self.at = self.at, end.start() if end else len(self.text)
        return self.text[start : self.at]


def values(pieces: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Each with its line: the items of one array, or values that follow one another."""
    window = _Window(pieces)
    window.next_character()
    chat = _TELEGRAM_CHAT.match(window.text, window.at)
    start = chat or _START.match(window.text, window.at)
    assert start
    window.move(start.end())
    in_array = start[0].endswith("[")
    while character := window.next_character():
        line = window.line
        if in_array and character == "]":
            window.move(window.at + 1)
            if chat and window.next_character() == "}":
                window.move(window.at + 1)
            in_array, chat = False, None
            continue
        try:
            value = window.value()
            yield line, {"type": "chat", "id": chat["chat"], "messages": [value]} if chat else value
        except (ValueError, RecursionError) as error:
            reason = TOO_DEEP if isinstance(error, RecursionError) else _not_json(error)
            # Only in JSONL is it known where the next value starts.
            if in_array or window.rest_of_line().strip() == "{":
                yield line, Unreadable(f"{reason} The rest of the file was not read.")
                return
            yield line, Unreadable(reason)
    if in_array:
        yield window.line, Unreadable("The file ends before its list does, so it may have been cut short.")


def _not_json(error: Exception) -> str:
    return f"This is not valid JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at')})."
