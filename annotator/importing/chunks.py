"""A chunk is the rows of an import that are stored in one transaction."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from annotator.importing.options import Options
from annotator.importing.reading.rows import LeftOut, Rejected, Row
from annotator.posts.bulk import insert_like
from annotator.posts.models import Addition, Import, ImportNote
from annotator.projects.models import Project

# The report counts this many reasons for skipping, and this many unknown types.
MAX_NAMED_COUNTS = 100


@dataclass(slots=True)
class PostData:
    """The fields of a Post that importing needs, at a small part of a model instance's cost."""

    pk: int
    external_id: str
    text: str
    event_id: int
    lang: str
    posted_at: datetime | None
    thread: str
    copy_key: int
    sample: str
    is_copy: bool
    batch_id: int | None
    decided_at: datetime | None = None


# Rows of a file, each with the post that it is about.
Matches = list[tuple[PostData, Row]]


class Note(NamedTuple):
    """An ImportNote that is not saved yet."""

    kind: str
    file: str
    line: int
    reason: str


@dataclass
class Chunk:
    """Collects what the report will say about the chunk, and what undoing it will need."""

    project: Project
    import_: Import
    options: Options
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    unknown_types: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)
    additions: list[tuple[int, str, int | None]] = field(default_factory=list)

    def note(self, kind: str, row: Row | Rejected | LeftOut, reason: str) -> None:
        self.notes.append(Note(kind, row.file, row.line, reason))
        self.counts[kind] += 1

    def record_label(self, post: PostData, kind: str, ref: int | None = None) -> None:
        self.counts[f"{kind}s"] += 1
        self.record_addition(post, kind, ref)

    def record_addition(self, post: PostData, kind: str, ref: int | None = None) -> None:
        """A change to an older post is listed, for undoing."""
        if post.batch_id != self.import_.pk:
            self.additions.append((post.pk, kind, ref))

    def save(self, rows: int) -> None:
        import_ = self.import_
        insert_like(ImportNote(batch=import_), Note._fields, self.notes)
        insert_like(Addition(batch=import_), ["post_id", "kind", "ref"], self.additions)

        totals = import_.counts
        for name, count in self.counts.items():
            totals[name] = totals.get(name, 0) + count
        for name, counter in [("skipped", self.skipped), ("unknown_types", self.unknown_types)]:
            summed = Counter(totals.get(name)) + counter
            totals[name] = dict(summed.most_common(MAX_NAMED_COUNTS))
        import_.rows += rows
        import_.save(update_fields=["rows", "counts"])
