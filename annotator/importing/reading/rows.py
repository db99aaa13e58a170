"""What every format is read into."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from modelserver.text.masking import mask
from modelserver.text.spans import Span

Record = dict[str, Any]
MAX_TEXT = 50_000
MAX_QUOTED = 60
MAX_MASKED = 500


class Unreadable(Exception):
    """Why a row, or the rest of a file, cannot be read, and what would mend it."""


class ColumnNeeded(Unreadable):
    """The admin has to say which of these columns to read."""

    def __init__(self, reason: str, names: Iterable[str]) -> None:
        super().__init__(reason)
        self.names = list(names)


class Skip(NamedTuple):
    """A row that is sound but holds no post to store. The report counts these by reason."""

    reason: str


class LeftOut(NamedTuple):
    """A file, sheet or column that was not read. The preview and the report name each."""

    file: str
    line: int
    reason: str


# A line number, and what was read there.
Entry = tuple[int, Record | Unreadable | Skip | LeftOut]


class Document(NamedTuple):
    """A file, or one sheet of a workbook. `read` starts from the top each time it is called."""

    name: str
    read: Callable[[], Iterator[Entry]]


class Rejected(NamedTuple):
    file: str
    line: int
    reason: str


class Mark(NamedTuple):
    """A mention as a file gives it: by offsets, by its text, or both.

    Without offsets, both are -1.
    """

    start: int
    end: int
    type: str
    text: str | None = None
    link: Record | None = None  # the mention's own fields, where they say anything of a toponym

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.type)


@dataclass(slots=True)
class Row:
    file: str
    line: int
    external_id: str
    text: str  # empty in a file of ids and labels, whose posts the project must hold
    event: str = ""
    posted_at: datetime | None = None
    thread: str = ""
    language: str = ""  # as the file says
    checksum: str = ""  # of the masked text, which an ids-only release gives in its place
    # Its id was made by us or by a labelling tool, so a post with the same text is the same post.
    known_by_text: bool = False
    # Whether the file gave a text. If not, `text` is later filled in from the project's post.
    has_text: bool = True
    # The file gave no id, so one was made from the text.
    id_is_made: bool = False
    # The admin or the row named the event. Otherwise it is just the file's name.
    event_is_named: bool = False
    # By annotator, or under "" where the file names nobody. No entry at all: the row is unlabelled.
    labels: dict[str, list[Mark]] = field(default_factory=dict)
    # The file says who marked what.
    by_team: bool = False
    # doccano also writes an empty list for a post that the member never opened.
    maybe_unseen: bool = False
    unknown_types: tuple[str, ...] = ()
    repairs: list[str] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        """What more than half of its annotators marked: with one annotator, everything."""
        if len(self.labels) == 1:
            return next(iter(self.labels.values()))
        votes: Counter[Span] = Counter()
        marks = {}
        for annotators_marks in self.labels.values():
            for mark in annotators_marks:
                votes[mark.span] += 1
                marks[mark.span] = mark
        return [marks[span] for span in sorted(marks) if 2 * votes[span] > len(self.labels)]


def quoted(value: object) -> str:
    """A piece of a file as a report may show it."""
    # More is masked than is shown, so that a phone number at the cut is still recognised.
    masked = mask(str(value)[:MAX_MASKED])
    shown = "".join(char if char.isprintable() else " " for char in masked[:MAX_QUOTED])
    ellipsis = "…" if len(masked) > MAX_QUOTED else ""
    return f"“{shown}{ellipsis}”"


def quoted_list(values: list[str], limit: int = 30) -> str:
    shown = ", ".join(quoted(value) for value in values[:limit])
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


# Why the services' exports may hold a row with no post to store.
NOT_A_POST = Skip("were notices or errors from the service, not posts")
NO_TEXT = Skip("held a picture or a link and no text")
PRIVATE = Skip("were private messages")
