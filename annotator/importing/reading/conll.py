"""CoNLL: a token a line with its BIO or BILOU tag, and an empty line after each post."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotator.importing.reading.labels import TAG
from annotator.importing.reading.rows import ColumnNeeded, Found, LeftOut, Unreadable
from annotator.importing.reading.tagged import MAX_TOKENS, tagged_post

HEAD = 3000  # The columns are worked out from this many lines.
_COMMENT = re.compile(r"-DOCSTART-|# \w+( \w+)? ?[=:]|#\w+ ?=|# (newdoc|newpar)\b")
_OWN_TEXT = re.compile(r"# ?text ?= ?(.*)")
# CoNLL-2003 has a column of these before its entities.
_PHRASE_TAG = re.compile(r"O|[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")
_ENTITY_TAG = re.compile(r"[BILUES]-[^\W\d]\w.*")  # unlike the highway I-45


class Columns(NamedTuple):
    """Columns are counted from 0."""

    by_tabs: bool
    width: int
    token: int
    tags: list[int]  # those that hold entity tags
    writes_o: bool  # Some files give no tag at all to a token outside a mention.

    def cells(self, line: str) -> list[str]:
        if self.by_tabs and "\t" in line:
            return [cell.strip() for cell in line.split("\t")]
        # The last cell is kept whole, as a type's name may hold spaces: `B-Other locations`.
        return line.strip().split(maxsplit=self.width - 1)


def looks_like_conll(head: Sequence[str]) -> bool:
    lines = _token_lines(head)
    columns = _find_columns(lines)
    if not columns.tags or columns.width > 14:
        return False
    rows = [columns.cells(line) for line in lines]
    fitting = 0
    for row in rows:
        is_tagged = bool(TAG.fullmatch(_cell(row, columns.tags[0])))
        is_bare_token = not columns.writes_o and not any(row[1:])
        is_one_word = len(_cell(row, columns.token).split()) <= 1
        fitting += is_one_word and (is_tagged or is_bare_token)
    return fitting >= 0.8 * len(rows)


def _token_lines(lines: Sequence[str]) -> list[str]:
    return [line[:2000] for line in lines if line.strip() and not _COMMENT.match(line)]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _find_columns(lines: list[str]) -> Columns:
    by_tabs = 2 * sum("\t" in line for line in lines) > sum(len(line.split()) > 1 for line in lines)
    split = Columns(by_tabs, _width(lines), 0, [], False)
    rows = [split.cells(line) for line in lines]
    is_numbered = split.width > 2 and sum(row[0].isdecimal() for row in rows) > 0.8 * len(rows)
    token = 1 if is_numbered else 0
    tags, writes_o = [], False
    for column in range(token + 1, min(split.width, 20)):
        filled = [row[column] for row in rows if _cell(row, column)]
        if _are_entity_tags(filled):
            tags.append(column)
            writes_o = writes_o or "O" in filled
    return split._replace(token=token, tags=tags, writes_o=writes_o)


def _width(lines: list[str]) -> int:
    """The usual number of cells, up to and with a line's last tag."""
    widths: Counter[int] = Counter()
    for line in lines:
        cells = line.rstrip("\r\n").split("\t") if "\t" in line else line.split()
        tagged = [at for at, cell in enumerate(cells) if at and TAG.fullmatch(cell.strip())]
        if tagged:
            may_be_cut_type = "\t" not in line and cells[tagged[-1]] != "O"
            widths[tagged[-1] + 1 if may_be_cut_type else len(cells)] += 1
    return widths.most_common(1)[0][0] if widths else 2


def _are_entity_tags(cells: list[str]) -> bool:
    tags = [cell for cell in cells if cell == "O" or _ENTITY_TAG.fullmatch(cell) or _is_short_tag(cell)]
    if not tags or len(tags) < 0.8 * len(cells):
        return False
    return set(tags) == {"O"} or not all(_PHRASE_TAG.fullmatch(tag) for tag in tags)


def _is_short_tag(cell: str) -> bool:
    return len(cell) == 3 and cell[2].isalpha() and bool(TAG.fullmatch(cell))


def read_conll(name: str, lines: Iterator[str], chosen: Mapping[str, str]) -> Iterator[Found]:
    head = list(itertools.islice(lines, HEAD))
    columns = _find_columns(_token_lines(head))
    tag_column = _tag_column(columns, chosen)
    for other in columns.tags:
        if other != tag_column:
            yield 1, LeftOut(name, 1, f"The tags in column {other + 1} were left out.")
    numbered = enumerate(itertools.chain(head, lines), 1)
    for is_filled, group in itertools.groupby(numbered, key=lambda item: bool(item[1].strip())):
        if is_filled:
            yield from _post(itertools.islice(group, MAX_TOKENS), columns, tag_column)


def _tag_column(columns: Columns, chosen: Mapping[str, str]) -> int:
    if chosen.get("labels", "").isdecimal():
        return max(int(chosen["labels"][:3]) - 1, 0)
    if not columns.tags:
        return columns.width - 1
    # Universal NER and GermEval number their tokens, and give their main tags first.
    if len(columns.tags) > 1 and columns.token == 0 and chosen.get("labels") != "":
        numbers = [str(column + 1) for column in columns.tags]
        reason = f"The columns {' and '.join(numbers)} hold tags. Say which to read with --column labels=NUMBER."
        raise ColumnNeeded(reason, numbers)
    return columns.tags[0]


def _post(lines: Iterable[tuple[int, str]], columns: Columns, tag_column: int) -> Iterator[Found]:
    words, tags, own_text, first_line = [], [], "", 0
    for number, line in lines:
        if _COMMENT.match(line):
            found = _OWN_TEXT.match(line)
            own_text = found[1].strip() if found else own_text
            continue
        cells = columns.cells(line[:2000])
        word, tag = _cell(cells, columns.token), _cell(cells, tag_column)
        if not word or (columns.writes_o and cells == ["O"]):  # The token is white space.
            continue
        if not tag and not columns.writes_o:
            tag = "O"
        if not TAG.fullmatch(tag):
            reason = f"Column {tag_column + 1} holds no tag. A line is a token and its tag, such as “Kochi B-ctc”."
            yield number, Unreadable(reason)
            return
        first_line = first_line or number
        words.append(word)
        tags.append(tag)
    if words:
        post = tagged_post(words, tags, own_text)
        yield first_line, post if columns.tags else {"text": post["text"]}
