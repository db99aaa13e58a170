"""Formats that come as two files: brat's text and labels, and an X archive's posts and long posts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.importing.reading import jsons
from annotator.importing.reading.dates import read_date
from annotator.importing.reading.files import Source
from annotator.importing.reading.rows import Entry, LeftOut, Record
from annotator.importing.reading.twitter import unescape

_BRAT_SPAN = re.compile(r"T\d+\t(?P<type>\S+) (?P<start>\d{1,9}) (?P<end>\d{1,9})\t(?P<text>.*)")
_REPLY_HANDLES = re.compile(r"(?:@\w+ )*")
_NOT_COMPARED = re.compile(r"https?://\S*|\W")
# A long post continues a cut one if this many letters at their start are the same.
LETTERS_COMPARED = 40


def read_brat(text: Source, annotations: Source, encoding: str) -> Iterator[Entry]:
    """A post a line, as in any text file. brat's offsets count from the start of the file."""
    spans = []
    unread = []
    for number, line in enumerate(annotations.lines(encoding), 1):
        if match := _BRAT_SPAN.fullmatch(line.rstrip("\r\n")):
            spans.append((int(match["start"]), int(match["end"]), match["type"], match["text"]))
        elif line.strip():
            unread.append(number)
    if unread:
        reason = f"Lines that are relations, notes or mentions in several pieces were left out: {len(unread):,}."
        yield 1, LeftOut(annotations.name, unread[0], reason)
    spans.sort(reverse=True)
    line_start = 0
    for number, line in enumerate(text.lines(encoding), 1):
        post_start = line_start + len(line) - len(line.lstrip())
        line_start += len(line)
        if not line.strip():
            continue
        mentions = []
        while spans and spans[-1][0] < line_start:
            start, end, type_name, words = spans.pop()
            mentions.append(
                {"start": max(start - post_start, 0), "end": end - post_start, "type": type_name, "text": words}
            )
        yield number, {"text": line.strip(), "spans": mentions}
    if spans:
        yield 1, LeftOut(annotations.name, 1, f"Mentions that lie past the text's end were left out: {len(spans):,}.")


def with_long_posts(posts: Iterable[Entry], notes: Source, encoding: str) -> Iterator[Entry]:
    """The archive cuts a long post short, and gives the whole under another id with the same time."""
    whole_texts: dict[int, list[str]] = defaultdict(list)
    for line, value in jsons.values(notes.text(encoding)):
        try:
            note = value["noteTweet"]
            whole_texts[_timestamp(note["createdAt"])].append(unescape(note["core"]["text"]))
        except (AttributeError, KeyError, TypeError, ValueError):
            yield 1, LeftOut(notes.name, line, "This is not a long post as X writes one, and was not read.")
    for line, post in posts:
        if isinstance(post, dict):
            yield line, _with_whole_text(post, whole_texts)
        else:
            yield line, post
    unused = sum(len(texts) for texts in whole_texts.values())
    if unused:
        yield 1, LeftOut(notes.name, 1, f"Long posts that continue none of this file's posts: {unused:,}.")


def _timestamp(date: Any) -> int:
    return int(read_date(date, "mdy").timestamp())


def _with_whole_text(post: Record, whole_texts: dict[int, list[str]]) -> Record:
    try:
        second = _timestamp(post.get("created_at"))
    except ValueError:
        return post
    cut = str(post.get("text"))
    for nearby_second in (second, second - 1, second + 1):
        texts = whole_texts.get(nearby_second, [])
        for whole in texts:
            opening = _first_letters(cut)[:LETTERS_COMPARED]
            if opening and _first_letters(whole).startswith(opening):
                texts.remove(whole)
                # Only the cut post starts with the handles that it replies to.
                handles = "" if whole.startswith("@") else cut.removesuffix(_without_handles(cut))
                return post | {"text": handles + whole}
    return post


def _without_handles(text: str) -> str:
    return _REPLY_HANDLES.sub("", text, count=1)


def _first_letters(text: str) -> str:
    return _NOT_COMPARED.sub("", _without_handles(text[:1000]))
