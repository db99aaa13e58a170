"""JSON, JSONL and the X archive's script, a value at a time, so that a large file needs little memory.

The standard library parses each value, and this module only finds where the next one starts.
Streaming parsers such as ijson give no line numbers, and cannot go on after a broken line.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.importing.reading.files import MAX_ROW, TOO_LONG
from annotator.importing.reading.rows import Record, Unreadable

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


def is_too_deep(value: Any, levels_left: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    if not levels_left:
        return True
    children = value.values() if isinstance(value, dict) else value
    return any(is_too_deep(child, levels_left - 1) for child in children if isinstance(child, dict | list))


class _Buffer:
    """The part of a text that is being read."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces = pieces
        self.text = ""
        self.position = 0
        self.line = 1

    def read_more(self) -> bool:
        """Double the unread text, so that a long value is parsed only a few times.

        False at the end.
        """
        self.text = self.text[self.position :]
        self.position = 0
        unread = len(self.text)
        if unread > MAX_ROW:
            raise Unreadable(TOO_LONG)
        wanted = min(unread, MAX_ROW - unread)
        pieces = []
        size = 0
        for piece in self.pieces:
            pieces.append(piece)
            size += len(piece)
            if size > wanted:
                break
        self.text += "".join(pieces)
        return size > 0

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def peek(self) -> str:
        """Skip what separates values, and give the next character. Empty at the end of the file."""
        while True:
            separator = _BETWEEN.match(self.text, self.position)
            assert separator
            self.move_to(separator.end())
            if self.position < len(self.text):
                return self.text[self.position]
            if not self.read_more():
                return ""

    def read_value(self) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.position)
            except json.JSONDecodeError as error:
                # No JSON token spans lines. So if the fault's line is whole, more text cannot help.
                if _LINE_END.search(self.text, error.pos) or not self.read_more():
                    raise
            else:
                self.move_to(end)
                return value

    def read_rest_of_line(self) -> str:
        line_end = _LINE_END.search(self.text, self.position)
        while not line_end and self.read_more():
            line_end = _LINE_END.search(self.text, self.position)
        start = self.position
        self.position = line_end.start() if line_end else len(self.text)
        return self.text[start : self.position]


def values(pieces: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Each with its line: the items of one array, or values that follow one another."""
    buffer = _Buffer(pieces)
    buffer.peek()
    chat = _TELEGRAM_CHAT.match(buffer.text, buffer.position)
    start = chat or _START.match(buffer.text, buffer.position)
    assert start
    buffer.move_to(start.end())
    in_array = start[0].endswith("[")
    while character := buffer.peek():
        line = buffer.line
        if in_array and character == "]":
            buffer.move_to(buffer.position + 1)
            if chat and buffer.peek() == "}":
                buffer.move_to(buffer.position + 1)
            in_array = False
            chat = None
            continue
        try:
            value = buffer.read_value()
            if chat:
                value = {"type": "chat", "id": chat["chat"], "messages": [value]}
            yield line, value
        except (ValueError, RecursionError) as error:
            reason = TOO_DEEP if isinstance(error, RecursionError) else _not_json(error)
            # Only in JSONL is it known where the next value starts.
            if in_array or buffer.read_rest_of_line().strip() == "{":
                yield line, Unreadable(f"{reason} The rest of the file was not read.")
                return
            yield line, Unreadable(reason)
    if in_array:
        yield buffer.line, Unreadable("The file ends before its list does, so it may have been cut short.")


def _not_json(error: Exception) -> str:
    detail = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return f"This is not valid JSON ({detail.removesuffix(' at')})."


def get_nested(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def dicts_in(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
