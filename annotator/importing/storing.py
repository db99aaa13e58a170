"""Storing one chunk of rows, inside its transaction."""

from collections import Counter, defaultdict
from operator import attrgetter

from django.db import connection

from annotator.importing.chunks import Chunk, Matches, PostData
from annotator.importing.row_matching import Matcher, PreparedRow
from annotator.importing.storing_labels import store_labels
from annotator.posts import copies
from annotator.posts.bulk import among, insert_like
from annotator.posts.locks import lock_posts
from annotator.posts.models import Addition, Post, Repeat
from annotator.projects.models import lock_project
from annotator.projects.services import event_named
from annotator.workflow.imported_labels import queue_posts


def store(chunk: Chunk, prepared_rows: list[PreparedRow]) -> None:
    project = chunk.project
    options = chunk.options
    lock_project(project)
    matcher = Matcher(chunk)
    matches = matcher.match(prepared_rows)
    new_posts = matcher.new
    lock_posts({post.pk for post, _row in matches if post.pk})
    _save_events(chunk, matches, matcher.event_ids)
    if options.restore:
        restored_ids = [post.external_id for post in new_posts]
        project.deleted_posts.filter(external_id__in=restored_ids).delete()

    labelled = [(post, row) for post, row in matches if row.labels]
    never_copies = _posts_never_held_back(chunk, matches, labelled)
    former_copies = [post for post in never_copies.values() if post.is_copy]
    Post.objects.filter(pk__in=[post.pk for post in former_copies]).update(is_copy=False)
    for post in former_copies:
        chunk.record_addition(post, Addition.Kind.COPY)
    _mark_copies_and_samples(chunk, new_posts, never_copies)
    _insert(chunk, new_posts)

    to_label = former_copies + [post for post in new_posts if not post.is_copy]
    if options.labels == "gold":
        gold_ids = {post.external_id for post, _row in labelled}
        to_label = [post for post in to_label if post.external_id not in gold_ids]
    queue_posts(project, to_label)

    for group in _groups_of_distinct_posts(labelled):
        store_labels(chunk, group)
    _save_repeats(chunk, matches)


def _posts_never_held_back(chunk: Chunk, matches: Matches, labelled: Matches) -> dict[str, PostData]:
    """By id, the posts that do not count as copies even if their event has the same text."""
    if chunk.options.copies == "all":
        return {post.external_id: post for post, _row in matches}
    if chunk.options.labels not in ("gold", "annotations"):
        return {}
    # These bring people's labels.
    ids = {post.external_id for post, _row in labelled}
    return {post.external_id: post for post, _row in matches if post.external_id in ids}


def _save_events(chunk: Chunk, matches: Matches, event_ids: dict[str, int]) -> None:
    """Make the events that are new.

    The import's countries go only to events that its rows belong to.
    """
    saved_ids = {}
    for post, row in matches:
        if post.event_id == event_ids.get(row.event) and post.event_id not in saved_ids:
            event = event_named(chunk.project, row.event, chunk.options.countries)
            saved_ids[post.event_id] = event.pk
    for post, _row in matches:
        post.event_id = saved_ids.get(post.event_id, post.event_id)


def _save_repeats(chunk: Chunk, matches: Matches) -> None:
    conflicts = {(note.file, note.line) for note in chunk.notes if note.kind == "conflicts"}
    rows = []
    for post, row in matches:
        if post.batch_id != chunk.import_.pk:
            labels_agree = row.labels and (row.file, row.line) not in conflicts
            rows.append((post.pk, row.has_text, chunk.options.labels if labels_agree else ""))
    insert_like(Repeat(batch=chunk.import_), ["post_id", "has_text", "labels"], rows)


def _mark_copies_and_samples(chunk: Chunk, new_posts: list[PostData], never_copies: dict[str, PostData]) -> None:
    """Each event has an original of its own, as the same words may mean other places there."""
    project = chunk.project
    keys = {post.copy_key for post in new_posts}
    # `in` makes SQLite use the index for is_copy too. One text may have a hundred thousand
    # retweets.
    stored = project.posts.filter(copy_key__in=among(keys), is_copy__in=[False])
    sample_by_key = {}
    originals = set()
    for key, event_id, sample in stored.values_list("copy_key", "event", "sample"):
        sample_by_key[key] = sample
        originals.add((key, event_id))
    for post in new_posts:
        if post.external_id in never_copies:
            originals.add((post.copy_key, post.event_id))

    for post in new_posts:
        key = post.copy_key
        post.sample = sample_by_key.get(key) or copies.sample_for(key, project.control_share)
        post.is_copy = (key, post.event_id) in originals and post.external_id not in never_copies
        originals.add((key, post.event_id))
    chunk.counts["copies"] += sum(post.is_copy for post in new_posts)


def _insert(chunk: Chunk, new_posts: list[PostData]) -> None:
    names = ["external_id", "text", "event_id", "lang", "thread", "copy_key", "sample", "is_copy"]
    values_of = attrgetter(*names)
    adapt_date = connection.ops.adapt_datetimefield_value
    rows = [(*values_of(post), adapt_date(post.posted_at)) for post in new_posts]
    insert_like(Post(project=chunk.project, batch=chunk.import_), [*names, "posted_at"], rows)

    inserted = chunk.import_.posts.order_by("-pk")[: len(new_posts)]
    pk_by_id = dict(inserted.values_list("external_id", "pk"))
    for post in new_posts:
        post.pk = pk_by_id[post.external_id]


def _groups_of_distinct_posts(matches: Matches) -> list[Matches]:
    """Each post's first row, then each post's second row, and so on."""
    groups: dict[int, Matches] = defaultdict(list)
    rows_seen: Counter[int] = Counter()
    for post, row in matches:
        groups[rows_seen[post.pk]].append((post, row))
        rows_seen[post.pk] += 1
    return list(groups.values())
