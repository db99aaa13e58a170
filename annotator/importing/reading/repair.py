"""The rules that make a file's mentions sound. docs/importing.md states them, and each use is reported."""

import bisect
import re
from collections.abc import Mapping

import regex

from annotator.importing.options import type_key
from annotator.importing.post_ids import fits_checksum, look_alike
from annotator.importing.reading.phrases import FreePlaces, PostText
from annotator.importing.reading.rows import Mark, Row, quoted

NO_TYPE = "(none)"  # the name by which mentions that have no type are mapped to one
_COMPARED = re.compile(r"@\S*|([^\s\\])")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")


def name_types(row: Row, codes: Mapping[str, str], keep_untyped: bool = False) -> None:
    """Turn the file's type names into our codes.

    With one that is unknown, the row keeps no labels. With `keep_untyped`, that mention has the type "" instead.
    """
    unknown = []
    for annotator, marks in row.labels.items():
        row.labels[annotator] = named = []
        for mark in marks:
            name = mark.type.strip() or NO_TYPE
            code = codes.get(type_key(name))
            if code or (code is None and keep_untyped):
                named.append(Mark(mark.start, mark.end, code or "", mark.text, mark.link))
            elif code is None:
                unknown.append("".join(filter(str.isprintable, name[:80])))
            else:
                row.repairs.append(f"A mention of type {quoted(name)} was left out, as asked.")
    if unknown:
        row.labels, row.unknown_types = {}, tuple(dict.fromkeys(unknown))


def repair(row: Row) -> None:
    """Afterwards each annotator's marks are in order, lie on the text and do not overlap."""
    for annotator, marks in row.labels.items():
        if not _are_sound(marks, row.text):
            row.labels[annotator] = _repaired(marks, PostText(row.text), row.repairs)


def _are_sound(marks: list[Mark], text: str) -> bool:
    """Most are, and this is much quicker than the rules."""
    last_end = 0
    for start, end, _, words, _ in marks:
        if not last_end <= start < end <= len(text) or (words and text[start:end] != words):
            return False
        if not (text[start].isalnum() and text[end - 1].isalnum()):
            return False
        last_end = end
    return True


def _repaired(marks: list[Mark], post: PostText, repairs: list[str]) -> list[Mark]:
    free = FreePlaces(post)
    placed = []
    for mark in sorted(marks, key=_turn):
        found = _place(mark, post, free, repairs)
        if found:
            free.take(found.start, found.end)
            placed.append(found)
    return _apart(placed, post, repairs)


def _turn(mark: Mark) -> int:
    """Marks with offsets go first. Then longer phrases do, so that “York” is not looked for inside “New York”."""
    return -(2**31) if mark.start >= 0 else -len(mark.text or "")


def _place(mark: Mark, post: PostText, free: FreePlaces, repairs: list[str]) -> Mark | None:
    start, end, _, words, _ = mark
    length = len(post.text)
    inside = 0 <= start < end <= length
    if words and not (inside and post.says(start, end, words)):
        found = post.nearest(words, start) if start >= 0 else free.best(words)
        if not found:
            repairs.append(f"{quoted(words)} is not in the post, and was dropped.")
            return None
        if start >= 0 and found != (start, end):
            moved = f"was moved from {start}–{end} to {found[0]}–{found[1]}"
            repairs.append(f"{post.shown(*found)} {moved}, where its text is.")
        start, end = found
    elif not inside:
        repairs.append(f"The mention at {start}–{end} is not within the post's 0–{length}, and was dropped.")
        return None
    words = post.text[start:end]
    if not _VISIBLE.search(words):
        repairs.append(f"The mention at {start}–{end} holds only white space, and was dropped.")
        return None
    if words != words.strip():
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        repairs.append(f"{post.shown(start, end)} had white space at its edge, which was trimmed.")
    return mark._replace(start=start, end=end)


def _apart(marks: list[Mark], post: PostText, repairs: list[str]) -> list[Mark]:
    """Of mentions that overlap, the longest stays; of equals, the first."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start - mark.end):
        at = bisect.bisect_right(kept, mark.start, key=lambda other: other.end)
        if at == len(kept) or mark.end <= kept[at].start:
            kept.insert(at, mark)
            continue
        other = kept[at]
        mention = f"{post.shown(mark.start, mark.end)} at {mark.start}–{mark.end}"
        if mark.span == other.span:
            repairs.append(f"{mention} was given twice, and was kept once.")
        else:
            repairs.append(f"{mention} overlaps {post.shown(other.start, other.end)}, and was dropped.")
    return kept


def carry_over(row: Row, text: str) -> bool:
    """Move a row's marks onto the text that the project holds for its id. False if that is another text."""
    if not row.text:
        if row.checksum and not fits_checksum(text, row.checksum):
            return False
        row.text = text
        repair(row)
        return True
    if look_alike(row.text, text):
        return True
    moved = _aligned(row.text, text)
    if not moved:
        return False
    for annotator, marks in row.labels.items():
        row.labels[annotator] = kept = []
        for mark in marks:
            if mark.start in moved and mark.end - 1 in moved:
                kept.append(mark._replace(start=moved[mark.start], end=moved[mark.end - 1] + 1))
            else:
                row.repairs.append(f"The mention at {mark.start}–{mark.end} is in a handle, and was dropped.")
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
