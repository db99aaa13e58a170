"""What the apps share while one chunk of an import is stored."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from annotator.importing.options import Options
from annotator.importing.reading.rows import LeftOut, Rejected, Row
from annotator.posts.bulk import insert_like
from annotator.posts.models import Addition, Import, ImportNote
from annotator.projects.models import Project


@dataclass(slots=True)
class Held:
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


Labelled = list[tuple[Held, Row]]


@dataclass
class Chunk:
    project: Project
    batch: Import
    options: Options
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    unknown_types: Counter[str] = field(default_factory=Counter)
    notes: list[tuple[str, str, int, str]] = field(default_factory=list)
    additions: list[tuple[int, str, int | None]] = field(default_factory=list)

    def note(self, kind: str, row: Row | Rejected | LeftOut, reason: str) -> None:
        self.notes.append((kind, row.file, row.line, reason))
        self.counts[kind] += 1

    def added(self, post: Held, kind: str, ref: int | None = None) -> None:
        self.counts[f"{kind}s"] += 1
        if post.batch_id != self.batch.pk:
            self.additions.append((post.pk, kind, ref))

    def save(self, rows: int) -> None:
        batch = self.batch
        insert_like(ImportNote(batch=batch), ["kind", "file", "line", "reason"], self.notes)
        insert_like(Addition(batch=batch), ["post_id", "kind", "ref"], self.additions)
        counts = batch.counts | {name: batch.counts.get(name, 0) + n for name, n in self.counts.items()}
        for name in ("skipped", "unknown_types"):
            counts[name] = dict((Counter(counts.get(name)) + getattr(self, name)).most_common(100))
        batch.rows, batch.counts = batch.rows + rows, counts
        batch.save(update_fields=["rows", "counts"])
