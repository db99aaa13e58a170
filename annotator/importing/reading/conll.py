"""CoNLL: a token a line with its BIO or BILOU tag, and an empty line after each post."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotator.importing.reading.labels import TAG
from annotator.importing.reading.rows import ColumnNeeded, Entry, LeftOut, Unreadable
from annotator.importing.reading.tagged import MAX_TOKENS, tagged_post

# The columns are worked out from this many lines.
HEAD_LINES = 3000
MAX_LINE_LENGTH = 2000
# A file with more columns is taken for CoNLL only if its name says so.
MAX_DETECTED_WIDTH = 14
MAX_TAG_COLUMN = 20
# A rule about lines or cells holds for a file if it holds for this share of them.
MIN_SHARE = 0.8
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
    if not columns.tags or columns.width > MAX_DETECTED_WIDTH:
        return False
    rows = [columns.cells(line) for line in lines]
    fitting = 0
    for row in rows:
        is_tagged = bool(TAG.fullmatch(_cell(row, columns.tags[0])))
        is_bare_token = not columns.writes_o and not any(row[1:])
        is_one_word = len(_cell(row, columns.token).split()) <= 1
        fitting += is_one_word and (is_tagged or is_bare_token)
    return fitting >= MIN_SHARE * len(rows)


def _token_lines(lines: Sequence[str]) -> list[str]:
    return [line[:MAX_LINE_LENGTH] for line in lines if line.strip() and not _COMMENT.match(line)]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _find_columns(lines: list[str]) -> Columns:
    lines_with_tabs = sum("\t" in line for line in lines)
    lines_with_cells = sum(len(line.split()) > 1 for line in lines)
    by_tabs = 2 * lines_with_tabs > lines_with_cells
    columns = Columns(by_tabs, _usual_width(lines), token=0, tags=[], writes_o=False)
    rows = [columns.cells(line) for line in lines]

    numbered_rows = sum(row[0].isdecimal() for row in rows)
    is_numbered = columns.width > 2 and numbered_rows > MIN_SHARE * len(rows)
    token_column = 1 if is_numbered else 0
    tag_columns = []
    writes_o = False
    for column in range(token_column + 1, min(columns.width, MAX_TAG_COLUMN)):
        filled = [row[column] for row in rows if _cell(row, column)]
        if _are_entity_tags(filled):
            tag_columns.append(column)
            writes_o = writes_o or "O" in filled
    return columns._replace(token=token_column, tags=tag_columns, writes_o=writes_o)


def _usual_width(lines: list[str]) -> int:
    """The commonest number of cells in a line that has a tag."""
    widths: Counter[int] = Counter()
    for line in lines:
        has_tabs = "\t" in line
        cells = line.rstrip("\r\n").split("\t") if has_tabs else line.split()
        tag_columns = [column for column in range(1, len(cells)) if TAG.fullmatch(cells[column].strip())]
        if not tag_columns:
            continue
        last_tag = tag_columns[-1]
        if has_tabs or cells[last_tag] == "O":
            widths[len(cells)] += 1
        else:
            # What follows the tag may be the rest of a type's name, as in `B-Other locations`.
            widths[last_tag + 1] += 1
    return widths.most_common(1)[0][0] if widths else 2


def _are_entity_tags(cells: list[str]) -> bool:
    tags = [cell for cell in cells if cell == "O" or _ENTITY_TAG.fullmatch(cell) or _is_short_tag(cell)]
    if not tags or len(tags) < MIN_SHARE * len(cells):
        return False
    return set(tags) == {"O"} or not all(_PHRASE_TAG.fullmatch(tag) for tag in tags)


def _is_short_tag(cell: str) -> bool:
    return len(cell) == 3 and cell[2].isalpha() and bool(TAG.fullmatch(cell))


def read_conll(name: str, lines: Iterator[str], chosen_columns: Mapping[str, str]) -> Iterator[Entry]:
    head = list(itertools.islice(lines, HEAD_LINES))
    columns = _find_columns(_token_lines(head))
    tag_column = _tag_column(columns, chosen_columns)
    for other in columns.tags:
        if other != tag_column:
            yield 1, LeftOut(name, 1, f"The tags in column {other + 1} were left out.")
    numbered = enumerate(itertools.chain(head, lines), 1)
    for is_filled, group in itertools.groupby(numbered, key=lambda item: bool(item[1].strip())):
        if is_filled:
            yield from _post(itertools.islice(group, MAX_TOKENS), columns, tag_column)


def _tag_column(columns: Columns, chosen_columns: Mapping[str, str]) -> int:
    if chosen_columns.get("labels", "").isdecimal():
        return max(int(chosen_columns["labels"][:3]) - 1, 0)
    if not columns.tags:
        return columns.width - 1
    # Universal NER and GermEval number their tokens, and give their main tags first.
    if len(columns.tags) > 1 and columns.token == 0 and chosen_columns.get("labels") != "":
        numbers = [str(column + 1) for column in columns.tags]
        reason = f"The columns {' and '.join(numbers)} hold tags. Say which to read with --column labels=NUMBER."
        raise ColumnNeeded(reason, numbers)
    return columns.tags[0]


def _post(lines: Iterable[tuple[int, str]], columns: Columns, tag_column: int) -> Iterator[Entry]:
    words = []
    tags = []
    own_text = ""
    first_line = 0
    for number, line in lines:
        if _COMMENT.match(line):
            if match := _OWN_TEXT.match(line):
                own_text = match[1].strip()
            continue
        cells = columns.cells(line[:MAX_LINE_LENGTH])
        word = _cell(cells, columns.token)
        tag = _cell(cells, tag_column)
        is_white_space = not word or (columns.writes_o and cells == ["O"])
        if is_white_space:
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
