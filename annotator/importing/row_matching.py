"""Which of a file's rows are posts that the project has, and which are new. Nothing here writes."""

from collections import defaultdict
from dataclasses import fields
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.importing.chunks import Chunk, Matches, PostData
from annotator.importing.post_ids import id_in_event
from annotator.importing.reading.repair import align_to_post
from annotator.importing.reading.rows import Row
from annotator.posts.bulk import among
from annotator.posts.models import Post
from annotator.projects.countries import country_codes

POST_FIELDS = [field.name for field in fields(PostData)]
DELETED = "were deleted from the project earlier (--restore brings them back)"


class PreparedRow(NamedTuple):
    """A row, and what could be worked out before taking the database's lock."""

    row: Row
    copy_key: int
    lang: str


def _post_data(posts: QuerySet[Post]) -> list[PostData]:
    return [PostData(*values) for values in posts.values_list(*POST_FIELDS)]


class Matcher:
    """An import stores what this decides, and a preview only shows it.

    A post that is new has the primary key 0, and an event that is new has a negative one.
    """

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.countries = set(country_codes(chunk.options.countries))
        self.events = {event.pk: event for event in chunk.project.events.only("name", "countries", "project")}
        self.event_ids = {event.name: pk for pk, event in self.events.items()}
        self.by_id: dict[str, PostData] = {}
        self.by_text: dict[str, list[PostData]] = defaultdict(list)
        self.deleted: set[str] = set()
        self.new: list[PostData] = []
        self.files_warned: set[str] = set()

    def match(self, prepared_rows: list[PreparedRow]) -> Matches:
        """Each row that is accepted, with its post. The chunk is told about the others."""
        self._load(prepared_rows)
        matches = []
        for row, copy_key, lang in prepared_rows:
            existing = self._find_by_text(row) if row.id_is_made else self._find(row)
            if existing:
                post = self._match_existing(existing, row)
            else:
                post = self._match_new(row, copy_key, lang)
            if post:
                for reason in row.repairs:
                    self.chunk.note("repaired", row, reason)
                matches.append((post, row))
        return matches

    def _load(self, prepared_rows: list[PreparedRow]) -> None:
        """Fetch the posts that these rows may be about, and the ids of those that were deleted."""
        rows = [prepared.row for prepared in prepared_rows]
        ids = [row.external_id for row in rows]
        self._load_ids(ids)

        without_ids = [row for row in rows if row.id_is_made]
        clashing = [row for row in without_ids if row.external_id in self.by_id]
        self._load_ids([id_in_event(row.external_id, row.event) for row in clashing])

        matched_by_text = []
        for prepared in prepared_rows:
            if prepared.row.known_by_text or prepared.row.id_is_made:
                matched_by_text.append(prepared)
        self._load_texts(matched_by_text)

        deleted_posts = self.chunk.project.deleted_posts
        if not self.chunk.options.restore and deleted_posts.exists():
            ids += [id_in_event(row.external_id, row.event) for row in without_ids]
            deleted = deleted_posts.filter(external_id__in=among(ids))
            self.deleted.update(deleted.values_list("external_id", flat=True))

    def _load_ids(self, ids: list[str]) -> None:
        for post in _post_data(self.chunk.project.posts.filter(external_id__in=among(ids))):
            self.by_id.setdefault(post.external_id, post)

    def _load_texts(self, prepared_rows: list[PreparedRow]) -> None:
        # Most texts are new, and their copy keys show that more cheaply than the texts would.
        posts = self.chunk.project.posts
        keys = {prepared.copy_key for prepared in prepared_rows}
        originals = posts.filter(is_copy__in=[False], copy_key__in=among(keys))
        known_keys = set(originals.values_list("copy_key", flat=True))

        texts = {prepared.row.text for prepared in prepared_rows if prepared.copy_key in known_keys}
        same_text = posts.filter(copy_key__in=among(known_keys), text__in=among(texts))
        for loaded in _post_data(same_text.order_by("is_copy", "pk")):
            post = self.by_id.setdefault(loaded.external_id, loaded)
            self.by_text[post.text].append(post)

    def _find(self, row: Row) -> PostData | None:
        same_id = self.by_id.get(row.external_id)
        if not row.known_by_text or (same_id and same_id.text == row.text):
            return same_id
        same_text = self.by_text.get(row.text, [])
        for post in same_text:
            if post.event_id == self.event_ids.get(row.event):
                return post
        return same_text[0] if same_text else same_id

    def _find_by_text(self, row: Row) -> PostData | None:
        """The same words in another event are another post, unless nothing says that the event is another."""
        if row.external_id not in self.by_id and row.text not in self.by_text:
            return None
        ids = (row.external_id, id_in_event(row.external_id, row.event))
        same_id = [self.by_id[post_id] for post_id in ids if post_id in self.by_id]
        same_text = self.by_text.get(row.text, [])
        candidates = [post for post in same_id if post.text == row.text] + same_text + same_id
        for post in candidates:
            if post.event_id == self.event_ids.get(row.event):
                return post
        if row.event_is_named:
            return None
        # The event comes from the file's name, and each annotator's file is named differently.
        if row.known_by_text:
            return candidates[0] if candidates else None
        # The file may just have been renamed, unless the import names other countries.
        for post in same_id:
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

    def _match_existing(self, post: PostData, row: Row) -> PostData | None:
        self.chunk.counts["duplicates"] += 1
        if align_to_post(row, post.text):
            return post
        self.chunk.note("rejected", row, f"The project has the id “{row.external_id}” with another text, which stays.")
        return None

    def _match_new(self, row: Row, copy_key: int, lang: str) -> PostData | None:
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
        post = PostData(
            pk=0,
            external_id=external_id,
            text=row.text,
            event_id=event_id,
            lang=lang,
            posted_at=row.posted_at,
            thread=row.thread,
            copy_key=copy_key,
            sample="",
            is_copy=False,
            batch_id=self.chunk.import_.pk,
        )
        self.by_id[external_id] = post
        self.by_text[row.text].append(post)
        self.new.append(post)
        self.chunk.counts["added"] += 1
        return post

    def _was_deleted(self, row: Row) -> bool:
        if row.external_id in self.deleted:
            return True
        return row.id_is_made and id_in_event(row.external_id, row.event) in self.deleted
