"""The rules that repair a file's mentions. docs/importing.md states them, and each use is reported."""

import bisect
import math
import re
from collections.abc import Mapping

import regex

from annotator.importing.options import type_key
from annotator.importing.post_ids import fits_checksum, look_alike
from annotator.importing.reading.phrases import PhrasePlacer, PostText
from annotator.importing.reading.rows import Mark, Row, quoted

NO_TYPE = "(none)"  # the name by which mentions that have no type are mapped to one
MAX_TYPE_NAME = 80
_MASKED_HANDLE = re.compile(r"@0+\b")
_COMPARED = re.compile(r"@\S*|([^\s\\])")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")


def map_types(row: Row, codes: Mapping[str, str], keep_untyped: bool = False) -> None:
    """Turn the file's type names into our codes.

    With one that is unknown, the row keeps no labels. With `keep_untyped`, that mention has the
    type "" instead.
    """
    unknown = []
    for annotator, marks in row.labels.items():
        named: list[Mark] = []
        row.labels[annotator] = named
        for mark in marks:
            name = mark.type.strip() or NO_TYPE
            code = codes.get(type_key(name))
            if code or (code is None and keep_untyped):
                named.append(Mark(mark.start, mark.end, code or "", mark.text, mark.link))
            elif code is None:
                unknown.append("".join(filter(str.isprintable, name[:MAX_TYPE_NAME])))
            else:
                row.repairs.append(f"A mention of type {quoted(name)} was left out, as asked.")
    if unknown:
        row.labels = {}
        row.unknown_types = tuple(dict.fromkeys(unknown))


def repair(row: Row) -> None:
    """Afterwards each annotator's marks are in order, lie on the text and do not overlap."""
    for annotator, marks in row.labels.items():
        if not _need_no_repair(marks, row.text):
            row.labels[annotator] = _repaired(marks, PostText(row.text), row.repairs)


def _need_no_repair(marks: list[Mark], text: str) -> bool:
    """Most marks need none, and this check is much quicker than the rules."""
    last_end = 0
    for start, end, _, words, _ in marks:
        if not last_end <= start < end <= len(text) or (words and text[start:end] != words):
            return False
        if not (text[start].isalnum() and text[end - 1].isalnum()):
            return False
        last_end = end
    return True


def _repaired(marks: list[Mark], post: PostText, repairs: list[str]) -> list[Mark]:
    placer = PhrasePlacer(post)
    placed = []
    for mark in sorted(marks, key=_placing_order):
        found = _place(mark, post, placer, repairs)
        if found:
            placer.take(found.start, found.end)
            placed.append(found)
    return _without_overlaps(placed, post, repairs)


def _placing_order(mark: Mark) -> float:
    """Marks with offsets go first.

    Then longer phrases do, so that “York” is not looked for inside “New York”.
    """
    if mark.start >= 0:
        return -math.inf
    return -len(mark.text or "")


def _place(mark: Mark, post: PostText, placer: PhrasePlacer, repairs: list[str]) -> Mark | None:
    start, end, _, words, _ = mark
    length = len(post.text)
    inside = 0 <= start < end <= length
    if words and not (inside and post.has_words_at(start, end, words)):
        found = post.nearest(words, start) if start >= 0 else placer.best(words)
        if not found:
            repairs.append(f"{quoted(words)} is not in the post, and was dropped.")
            return None
        if start >= 0 and found != (start, end):
            moved = f"was moved from {start}–{end} to {found[0]}–{found[1]}"
            repairs.append(f"{post.quote(*found)} {moved}, where its text is.")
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
        repairs.append(f"{post.quote(start, end)} had white space at its edge, which was trimmed.")
    return mark._replace(start=start, end=end)


def _without_overlaps(marks: list[Mark], post: PostText, repairs: list[str]) -> list[Mark]:
    """Of mentions that overlap, the longest stays; of equals, the first."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start - mark.end):
        index = bisect.bisect_right(kept, mark.start, key=lambda other: other.end)
        if index == len(kept) or mark.end <= kept[index].start:
            kept.insert(index, mark)
            continue
        other = kept[index]
        mention = f"{post.quote(mark.start, mark.end)} at {mark.start}–{mark.end}"
        if mark.span == other.span:
            repairs.append(f"{mention} was given twice, and was kept once.")
        else:
            repairs.append(f"{mention} overlaps {post.quote(other.start, other.end)}, and was dropped.")
    return kept


def align_to_post(row: Row, text: str) -> bool:
    """Move a row's marks onto the text that the project holds for its id.

    False if that is another text.
    """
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
        kept: list[Mark] = []
        row.labels[annotator] = kept
        for mark in marks:
            if mark.start in moved and mark.end - 1 in moved:
                kept.append(mark._replace(start=moved[mark.start], end=moved[mark.end - 1] + 1))
            else:
                row.repairs.append(f"The mention at {mark.start}–{mark.end} is in a handle, and was dropped.")
    return True


def _aligned(one: str, other: str) -> dict[int, int]:
    """From offsets in one text to those in the other. Empty if they are not the same post.

    Published copies of a post differ in white space, escapes, and what was masked along with its
    handles.
    """
    offsets = _compared_offsets(one)
    other_offsets = _compared_offsets(other)
    if len(offsets) != len(other_offsets):
        return {}
    one_is_masked = _MASKED_HANDLE.search(one)
    other_is_masked = _MASKED_HANDLE.search(other)
    aligned = dict(zip(offsets, other_offsets, strict=True))
    for offset, other_offset in aligned.items():
        if one[offset] == other[other_offset]:
            continue
        masked_in_one = one_is_masked and one[offset] == "0"
        masked_in_other = other_is_masked and other[other_offset] == "0"
        if not masked_in_one and not masked_in_other:
            return {}
    return aligned


def _compared_offsets(text: str) -> list[int]:
    """Those of the characters that are not white space, backslashes or part of a handle."""
    return [match.start() for match in _COMPARED.finditer(text) if match[1]]
