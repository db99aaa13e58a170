"""Telling which format a file is in."""

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from annotator.importing.options import Options
from annotator.importing.reading import companions, conll, file_names, files, jsons, social, tables, workbooks
from annotator.importing.reading.files import Source
from annotator.importing.reading.rows import Document, Entry, LeftOut, Skip, Unreadable


def documents(source: Source, options: Options) -> Iterator[Document | LeftOut]:
    if files.starts_with(source.stream, files.ZIP):
        yield from workbooks.sheets(source, options.columns)
    elif files.starts_with(source.stream, files.OLD_OFFICE):
        raise Unreadable("This is an old Excel file, or one with a password. Save it as .xlsx or as CSV.")
    elif source.is_companion():
        return
    elif source.path.suffix == ".ann":
        raise Unreadable("These are brat's labels. Import them together with the .txt file of the same name.")
    elif source.path.name == file_names.X_LONG_POSTS:
        raise Unreadable("These are the long posts of an X archive. Import them together with its tweets.js.")
    else:
        yield Document(source.name, partial(_read_text, source, options))


def posts_in_json(values: Iterable[tuple[int, Any]]) -> Iterator[Entry]:
    for line, value in values:
        posts = social.posts_in(value) if isinstance(value, dict) else [value]
        for post in posts:
            if isinstance(post, dict | Skip | Unreadable):
                yield line, post
            else:
                yield line, Unreadable('A post is an object such as {"id": "1", "text": "…"}.')


def _has_many_nuls(text: str) -> bool:
    """As binary files do, and UTF-16 that is read as UTF-8."""
    return "\0" in text[:4] or text.count("\0") > 10 + len(text) / 20


def _read_text(source: Source, options: Options) -> Iterator[Entry]:
    encoding = options.encoding
    suffix = source.path.suffix.lower()
    start = next(source.text(encoding), "")
    if _has_many_nuls(start):
        raise Unreadable("This is not text in the encoding it was read in. If it is UTF-16, say so with --encoding.")
    with source.companion() as companion:
        if companion and suffix == ".txt":
            yield from companions.read_brat(source, companion, encoding)
        elif suffix in file_names.JSON or jsons.looks_like_json(start):
            posts = posts_in_json(jsons.values(source.text(encoding)))
            if companion:
                posts = companions.with_long_posts(posts, companion, encoding)
            yield from posts
        elif suffix in file_names.CONLL or conll.looks_like_conll(start.splitlines()[: conll.HEAD_LINES]):
            yield from conll.read_conll(source.name, source.lines(encoding), options.columns)
        else:
            yield from _read_table_or_lines(source, options)


def _read_table_or_lines(source: Source, options: Options) -> Iterator[Entry]:
    encoding = options.encoding
    chosen_columns = options.columns
    head = list(itertools.islice(source.lines(encoding), tables.HEAD_LINES))
    may_be_plain = source.path.suffix.lower() in (".txt", "") and not chosen_columns.get("text")
    try:
        header = tables.find_header(head, chosen_columns)
    except tables.NoHeader as error:
        filled = [line.strip() for line in head if line.strip()]
        has_columns = len(filled) > 1 and all("\t" in line for line in filled)
        if filled and (has_columns or not may_be_plain):
            error.args = (f"{error} If the file is not UTF-8, say what it is with --encoding.",)
            raise
    else:
        # A post such as “Stuck on the roof, text, do not call” is no header.
        is_first_line = not "".join(head[: header.line - 1]).strip()
        if not may_be_plain or header.known > 1 or (is_first_line and header.separator not in ",;|"):
            return tables.read_text_table(source.lines(encoding), header, chosen_columns)
    lines = enumerate(source.lines(encoding), 1)
    return ((number, {"text": line.strip()}) for number, line in lines if line.strip(" \t\r\n\x1a"))
