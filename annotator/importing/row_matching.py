"""Which of a file's rows are posts that the project has, and which are new. Nothing here writes."""

from collections import defaultdict
from dataclasses import fields
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.importing.chunks import Chunk, Held, Labelled
from annotator.importing.post_ids import id_in_event
from annotator.importing.reading.repair import carry_over
from annotator.importing.reading.rows import Row
from annotator.posts.bulk import among
from annotator.posts.models import Post
from annotator.projects.countries import country_codes

HELD_FIELDS = [field.name for field in fields(Held)]
DELETED = "were deleted from the project earlier (--restore brings them back)"


class Ready(NamedTuple):
    """A row, and what could be worked out before taking the database's lock."""

    row: Row
    copy_key: int
    lang: str


def held(posts: QuerySet[Post]) -> list[Held]:
    return [Held(*values) for values in posts.values_list(*HELD_FIELDS)]


class Matcher:
    """An import stores what this decides, and a preview only shows it.

    A post that is new has the primary key 0, and an event that is new has a negative one.
    """

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.countries = set(country_codes(chunk.options.countries))
        self.events = {event.pk: event for event in chunk.project.events.only("name", "countries", "project")}
        self.event_ids = {event.name: pk for pk, event in self.events.items()}
        self.by_id: dict[str, Held] = {}
        self.by_text: dict[str, list[Held]] = defaultdict(list)
        self.deleted: set[str] = set()
        self.new: list[Held] = []
        self.files_warned: set[str] = set()

    def match(self, ready: list[Ready]) -> Labelled:
        """Each row that is accepted, with its post. The chunk is told about the others."""
        self._load(ready)
        accepted = []
        for row, key, lang in ready:
            post = self._find_by_text(row) if row.id_is_made else self._find(row)
            post = self._repeat(post, row) if post else self._add(row, key, lang)
            if post:
                for reason in row.repairs:
                    self.chunk.note("repaired", row, reason)
                accepted.append((post, row))
        return accepted

    def _load(self, ready: list[Ready]) -> None:
        project, rows = self.chunk.project, [found.row for found in ready]
        self._load_ids([row.external_id for row in rows])
        taken = [row for row in rows if row.id_is_made and row.external_id in self.by_id]
        self._load_ids([id_in_event(row.external_id, row.event) for row in taken])
        self._load_texts([found for found in ready if found.row.known_by_text or found.row.id_is_made])
        if not self.chunk.options.restore and project.deleted_posts.exists():
            ids = [row.external_id for row in rows]
            ids += [id_in_event(row.external_id, row.event) for row in rows if row.id_is_made]
            deleted = project.deleted_posts.filter(external_id__in=among(ids))
            self.deleted.update(deleted.values_list("external_id", flat=True))

    def _load_ids(self, ids: list[str]) -> None:
        for post in held(self.chunk.project.posts.filter(external_id__in=among(ids))):
            self.by_id.setdefault(post.external_id, post)

    def _load_texts(self, sought: list[Ready]) -> None:
        # Most texts are new, and their keys show that more cheaply than the texts would.
        served = self.chunk.project.posts.filter(is_copy__in=[False])
        alike = served.filter(copy_key__in=among({found.copy_key for found in sought}))
        keys = set(alike.values_list("copy_key", flat=True))
        texts = {found.row.text for found in sought if found.copy_key in keys}
        posts = self.chunk.project.posts.filter(copy_key__in=among(keys), text__in=among(texts))
        for post in held(posts.order_by("is_copy", "pk")):
            self.by_text[post.text].append(self.by_id.setdefault(post.external_id, post))

    def _find(self, row: Row) -> Held | None:
        post = self.by_id.get(row.external_id)
        if not row.known_by_text or (post and post.text == row.text):
            return post
        same_text = self.by_text.get(row.text, [])
        in_event = [other for other in same_text if other.event_id == self.event_ids.get(row.event)]
        return next(iter(in_event + same_text), post)

    def _find_by_text(self, row: Row) -> Held | None:
        """The same words in another event are another post, unless nothing says that the event is another."""
        if row.external_id not in self.by_id and row.text not in self.by_text:
            return None
        ids = (row.external_id, id_in_event(row.external_id, row.event))
        with_its_id = [self.by_id[made] for made in ids if made in self.by_id]
        same_text = self.by_text.get(row.text, [])
        candidates = [post for post in with_its_id if post.text == row.text] + same_text + with_its_id
        for post in candidates:
            if post.event_id == self.event_ids.get(row.event):
                return post
        if row.event_is_named:
            return None
        if row.known_by_text:  # Each annotator's file has a name of its own.
            return next(iter(candidates), None)
        for post in with_its_id:
            event = self.events.get(post.event_id)
            if event and self.countries <= set(event.countries):
                self._warn_of_other_event(row, event.name)
                return post
        return None

    def _warn_of_other_event(self, row: Row, event: str) -> None:
        if row.file not in self.files_warned:
            self.files_warned.add(row.file)
            reason = (
                f"Posts with no id were not added again, because the event “{event}” has their text. "
                "If the file is about another event, name it with --event."
            )
            self.chunk.note("left_out", row, reason)

    def _repeat(self, post: Held, row: Row) -> Held | None:
        self.chunk.counts["duplicates"] += 1
        if carry_over(row, post.text):
            return post
        self.chunk.note("rejected", row, f"The project has the id “{row.external_id}” with another text, which stays.")
        return None

    def _add(self, row: Row, key: int, lang: str) -> Held | None:
        external_id = row.external_id
        if external_id in self.by_id:
            external_id = id_in_event(external_id, row.event)
        if self.deleted and self._was_deleted(row):
            self.chunk.skipped[DELETED] += 1
            return None
        if not row.text:
            reason = f"The row has no text, and the project has no post “{external_id}”. Import the posts first."
            self.chunk.note("rejected", row, reason)
            return None
        event_id = self.event_ids.setdefault(row.event, -1 - len(self.event_ids))
        batch_id = self.chunk.batch.pk
        post = Held(0, external_id, row.text, event_id, lang, row.posted_at, row.thread, key, "", False, batch_id)
        self.by_id[external_id] = post
        self.by_text[row.text].append(post)
        self.new.append(post)
        self.chunk.counts["added"] += 1
        return post

    def _was_deleted(self, row: Row) -> bool:
        if row.external_id in self.deleted:
            return True
        return row.id_is_made and id_in_event(row.external_id, row.event) in self.deleted
