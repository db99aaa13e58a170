"""Offsets that count something other than code points.

doccano counts UTF-16 units, or grapheme clusters if its project is set so, and its export does not
say which.
"""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable, Iterable

from annotator.importing.reading.rows import Mark, Unreadable
from modelserver.text.tokens import characters

UNITS = ("utf-16", "code-points", "graphemes")


def from_utf16(text: str, offset: int) -> int:
    """Browsers count an emoji as two."""
    units = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * offset <= len(units):
        return offset
    return len(units[: 2 * offset].decode("utf-16-le", "surrogatepass"))


def in_code_points(marks: list[Mark], text: str, unit: str) -> list[Mark]:
    """An offset that is outside the text stays outside it."""
    if unit == "code-points" or (text.isascii() and "\r\n" not in text):
        return marks
    if unit == "graphemes":
        borders = [start for start, _ in characters(text)] + [len(text)]

        def convert(offset: int) -> int:
            return borders[offset] if offset < len(borders) else max(offset, len(text) + 1)
    else:
        widths = (2 if character > "\uffff" else 1 for character in text)
        units_before = list(itertools.accumulate(widths, initial=0))

        def convert(offset: int) -> int:
            return bisect.bisect_left(units_before, offset) if offset <= units_before[-1] else offset

    converted = []
    for mark in marks:
        if mark.start >= 0 and mark.end >= 0:
            converted.append(mark._replace(start=convert(mark.start), end=convert(mark.end)))
        else:
            converted.append(mark)
    return converted


def likeliest_units(posts: Iterable[tuple[str, list[Mark]]]) -> list[str]:
    """The units in which most of a file's mentions start and end where words do."""
    scores = Counter(dict.fromkeys(UNITS, 0))
    for text, marks in posts:
        for unit in UNITS:
            scores[unit] += sum(_word_edges(mark, text) for mark in in_code_points(marks, text, unit))
    best = max(scores.values())
    return [unit for unit in UNITS if scores[unit] == best]


def _word_edges(mark: Mark, text: str) -> int:
    """How many of the mark's two ends are at the edge of a word. -1 if it is outside the text."""
    start, end = mark.start, mark.end
    if not 0 <= start < end <= len(text):
        return -1
    starts_word = not text[start].isspace() and not text[start - 1 : start].isalnum()
    ends_word = not text[end - 1].isspace() and not text[end : end + 1].isalnum()
    return starts_word + ends_word


def convert_ambiguous(marks: list[Mark], text: str, units_of_file: Callable[[], list[str]]) -> list[Mark]:
    """The marks in code points, unless the rest of the file leaves their meaning open."""
    marks_by_unit = {unit: in_code_points(marks, text, unit) for unit in UNITS}
    if all(reading == marks for reading in marks_by_unit.values()):
        return marks
    first, *others = (marks_by_unit[unit] for unit in units_of_file())
    if any(other != first for other in others):
        raise Unreadable(
            "The offsets may count UTF-16 units, or characters as doccano's “count grapheme clusters” does. "
            "Say which with --offsets utf-16 or --offsets graphemes."
        )
    return first
