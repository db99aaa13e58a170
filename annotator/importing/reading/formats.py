"""Telling which format a file is in."""

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from annotator.importing.options import Options
from annotator.importing.reading import companions, conll, files, jsons, social, tables, workbooks
from annotator.importing.reading.files import Source
from annotator.importing.reading.rows import Document, Found, LeftOut, Skip, Unreadable


def documents(source: Source, options: Options) -> Iterator[Document | LeftOut]:
    if files.starts_with(source.stream, files.ZIP):
        yield from workbooks.sheets(source, options.columns)
    elif files.starts_with(source.stream, files.OLD_OFFICE):
        raise Unreadable("This is an old Excel file, or one with a password. Save it as .xlsx or as CSV.")
    elif source.is_companion():
        return
    elif source.path.suffix == ".ann":
        raise Unreadable("These are brat's labels. Import them together with the .txt file of the same name.")
    elif source.path.name == files.X_LONG_POSTS:
        raise Unreadable("These are the long posts of an X archive. Import them together with its tweets.js.")
    else:
        yield Document(source.name, partial(_read_text, source, options))


def posts_in_json(values: Iterable[tuple[int, Any]]) -> Iterator[Found]:
    for line, value in values:
        for post in social.posts_in(value) if isinstance(value, dict) else [value]:
            is_known = isinstance(post, dict | Skip | Unreadable)
            yield line, post if is_known else Unreadable('A post is an object such as {"id": "1", "text": "…"}.')


def _read_text(source: Source, options: Options) -> Iterator[Found]:
    encoding, suffix = options.encoding, source.path.suffix.lower()
    start = next(source.text(encoding), "")
    if "\0" in start[:4] or start.count("\0") > 10 + len(start) / 20:
        raise Unreadable("This is not text in the encoding it was read in. If it is UTF-16, say so with --encoding.")
    with source.companion() as companion:
        if companion and suffix == ".txt":
            yield from companions.read_brat(source, companion, encoding)
        elif suffix in files.JSON or jsons.looks_like_json(start):
            posts = posts_in_json(jsons.values(source.text(encoding)))
            yield from companions.with_long_posts(posts, companion, encoding) if companion else posts
        elif suffix in files.CONLL or conll.looks_like_conll(start.splitlines()[: conll.HEAD]):
            yield from conll.read_conll(source.name, source.lines(encoding), options.columns)
        else:
            yield from _read_table_or_lines(source, options)


def _read_table_or_lines(source: Source, options: Options) -> Iterator[Found]:
    encoding, chosen = options.encoding, options.columns
    head = list(itertools.islice(source.lines(encoding), tables.HEAD))
    may_be_plain = source.path.suffix.lower() in (".txt", "") and not chosen.get("text")
    try:
        header = tables.find_header(head, chosen)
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
            return tables.read_text_table(source.lines(encoding), header, chosen)
    lines = enumerate(source.lines(encoding), 1)
    return ((number, {"text": line.strip()}) for number, line in lines if line.strip(" \t\r\n\x1a"))
