"""The rules that make a file's mentions sound. docs/importing.md states them, and each use is reported."""

import bisect
import re
import unicodedata
import zlib
from collections.abc import Mapping

from annotator.posts.options import type_key
from annotator.posts.reading.labels import from_utf16
from annotator.posts.reading.rows import Mark, Row, quoted
from modelserver.privacy import mask
from modelserver.tokens import tokenize

_COMPARED = re.compile(r"@\S*|([^\s\\])")


def name_types(row: Row, codes: Mapping[str, str]) -> None:
    """Turn the file's type names into our codes. With one that is unknown, the row keeps no labels."""
    unknown = []
    for annotator, marks in row.labels.items():
        row.labels[annotator] = named = []
        for mark in marks:
            code = codes.get(type_key(mark.type))
            if code:
                named.append(Mark(mark.start, mark.end, code, mark.text, mark.link))
            elif code is None:
                unknown.append("".join(filter(str.isprintable, mark.type.strip()[:80])))
            else:
                row.repairs.append(f"A mention of type {quoted(mark.type)} was left out, as asked.")
    if unknown:
        row.labels, row.unknown_types = {}, tuple(dict.fromkeys(unknown))


def repair(row: Row) -> None:
    """Afterwards each annotator's marks are in order, lie on the text and do not overlap."""
    for annotator, marks in row.labels.items():
        placed: list[Mark] = []
        # A longer phrase chooses first, so that “York” is not looked for inside “New York”.
        for mark in marks if len(marks) < 2 else sorted(marks, key=lambda m: -len(m.text or "") * (m.start < 0)):
            if found := _place(mark, row, placed):
                placed.append(found)
        row.labels[annotator] = placed if len(placed) < 2 else _apart(placed, row)


def _place(mark: Mark, row: Row, placed: list[Mark]) -> Mark | None:
    text, (start, end, _, words, _) = row.text, mark
    inside = 0 <= start < end <= len(text)
    if words and not (inside and (text[start:end] == words or mask(text)[start:end] == words)):
        found = _find(mark, text, placed)
        if not found:
            row.repairs.append(f"{quoted(words)} is not in the post, and was dropped.")
            return None
        if start >= 0 and found != (start, end):
            shown = _shown(text, *found)
            row.repairs.append(f"{shown} was moved from {start}–{end} to {found[0]}–{found[1]}, where its text is.")
        start, end = found
    elif not inside:
        row.repairs.append(f"The mention at {start}–{end} is not within the post's 0–{len(text)}, and was dropped.")
        return None
    if not (text[start].isalnum() and text[end - 1].isalnum()):
        words = text[start:end]
        if not tokenize(words):
            row.repairs.append(f"The mention at {start}–{end} holds only white space, and was dropped.")
            return None
        if words != words.strip():
            start, end = end - len(words.lstrip()), start + len(words.rstrip())
            row.repairs.append(f"{_shown(text, start, end)} had white space at its edge, which was trimmed.")
    return mark if start == mark.start and end == mark.end else mark._replace(start=start, end=end)


def _find(mark: Mark, text: str, placed: list[Mark]) -> tuple[int, int] | None:
    """Where a mark's text is, allowing for case and spacing: nearest its offsets, or else the first free word."""
    letters = "".join((mark.text or "").split())
    if not 0 < len(letters) <= 500:
        return None
    exact = (mark.text or "").strip()
    if mark.start >= 0 and text.startswith(exact, at := from_utf16(text, mark.start)):
        return at, at + len(exact)
    forms = {letters, unicodedata.normalize("NFC", letters), unicodedata.normalize("NFD", letters)}
    pattern = re.compile("|".join(r"\s*".join(map(re.escape, form)) for form in sorted(forms)), re.IGNORECASE)
    places = [match.span() for match in pattern.finditer(text)]
    if mark.start >= 0:
        return min(places, key=lambda place: (abs(place[0] - mark.start), place), default=None)

    def drawbacks(place: tuple[int, int]) -> tuple[bool, ...]:
        start, end = place
        taken = any(other.start < end and start < other.end for other in placed)
        in_link = any(a <= start < b and text[a:b].startswith(("@", "http")) for a, b in tokens)
        return (
            taken,
            in_link,
            text[start - 1 : start].isalnum() or text[end : end + 1].isalnum(),
            text[start:end] != exact,
        )

    tokens = tokenize(text)
    return min(places[:100], key=drawbacks, default=None)


def _apart(marks: list[Mark], row: Row) -> list[Mark]:
    """Of mentions that overlap, the longest stays; of equals, the first."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start - mark.end):
        other = next((other for other in kept if other.start < mark.end and mark.start < other.end), None)
        if other is None:
            bisect.insort(kept, mark, key=lambda mark: mark.start)
            continue
        why = "was given twice" if mark.span == other.span else f"overlaps {_shown(row.text, other.start, other.end)}"
        kept_once = "kept once" if mark.span == other.span else "dropped"
        row.repairs.append(f"{_shown(row.text, *mark[:2])} at {mark.start}–{mark.end} {why}, and was {kept_once}.")
    return kept


def _shown(text: str, start: int, end: int) -> str:
    return quoted(mask(text)[start:end])


def carry_over(row: Row, text: str) -> bool:
    """Move a row's marks onto the text that the project holds for its id. False if that is another text."""
    if not row.text:
        if row.checksum and row.checksum != f"{zlib.crc32(mask(text).encode()):08x}":
            return False
        row.text = text
        repair(row)
    elif row.text != text and mask(row.text) != mask(text):
        moved = _aligned(row.text, text)
        if not moved:
            return False
        for marks in row.labels.values():
            lost = [mark for mark in marks if mark.start not in moved or mark.end - 1 not in moved]
            row.repairs += [f"The mention at {m.start}–{m.end} is in a handle, and was dropped." for m in lost]
            marks[:] = [m._replace(start=moved[m.start], end=moved[m.end - 1] + 1) for m in marks if m not in lost]
    return True


def _aligned(one: str, other: str) -> dict[int, int]:
    """Published copies of a post differ in white space, escapes, and what was masked along with its handles."""
    ones, others = ([found.start() for found in _COMPARED.finditer(text) if found[1]] for text in (one, other))
    masks = [bool(re.search(r"@0+\b", text)) for text in (one, other)]
    if len(ones) != len(others):
        return {}
    moved = dict(zip(ones, others, strict=True))
    differing = ((one[a], other[b]) for a, b in moved.items() if one[a] != other[b])
    return moved if all((masks[0] and a == "0") or (masks[1] and b == "0") for a, b in differing) else {}
