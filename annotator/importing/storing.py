"""Storing one chunk of rows, inside its transaction."""

from collections import Counter, defaultdict

from django.db import connection

from annotator.importing.chunks import Chunk, Held, Labelled
from annotator.importing.row_matching import HELD_FIELDS, Matcher, Ready
from annotator.importing.storing_labels import store_labels
from annotator.posts import copies
from annotator.posts.bulk import among, insert_like
from annotator.posts.locks import lock_posts
from annotator.posts.models import Post, Repeat
from annotator.projects.models import lock_project
from annotator.projects.services import event_named
from annotator.workflow.imported_labels import queue_posts


def store(chunk: Chunk, ready: list[Ready]) -> None:
    project, options = chunk.project, chunk.options
    lock_project(project)
    matcher = Matcher(chunk)
    pairs, new = matcher.match(ready), matcher.new
    lock_posts({post.pk for post, _ in pairs if post.pk})
    _save_events(chunk, pairs, matcher.event_ids)
    if options.restore:
        project.deleted_posts.filter(external_id__in=[post.external_id for post in new]).delete()
    # A post that brings people's labels is never kept back as a copy.
    answered = {post.external_id for post, row in pairs if row.labels and options.labels in ("gold", "annotations")}
    wanted = {post.external_id: post for post, _ in pairs if options.copies == "all" or post.external_id in answered}
    freed = [post for post in wanted.values() if post.is_copy]
    Post.objects.filter(pk__in=[post.pk for post in freed]).update(is_copy=False)
    _insert(chunk, new, wanted)
    decided = answered if options.labels == "gold" else ()
    served = freed + [post for post in new if not post.is_copy]
    queued = [post for post in served if post.external_id not in decided]
    queue_posts(project, queued)
    for labelled in _each_post_once([(post, row) for post, row in pairs if row.labels]):
        store_labels(chunk, labelled)
    _save_repeats(chunk, pairs)


def _save_events(chunk: Chunk, pairs: Labelled, event_ids: dict[str, int]) -> None:
    """Makes the events that are new. The import's countries go only to events that its rows belong to."""
    names = {row.event: None for post, row in pairs if post.event_id == event_ids.get(row.event)}
    saved = {}
    for name in names:
        saved[event_ids[name]] = event_named(chunk.project, name, chunk.options.countries).pk
    for post, _ in pairs:
        post.event_id = saved.get(post.event_id, post.event_id)


def _save_repeats(chunk: Chunk, pairs: Labelled) -> None:
    conflicts = {(file, line) for kind, file, line, _ in chunk.notes if kind == "conflicts"}
    rows = []
    for post, row in pairs:
        if post.batch_id != chunk.batch.pk:
            labels_agree = row.labels and (row.file, row.line) not in conflicts
            rows.append((post.pk, row.has_text, chunk.options.labels if labels_agree else ""))
    insert_like(Repeat(batch=chunk.batch), ["post_id", "has_text", "labels"], rows)


def _insert(chunk: Chunk, new: list[Held], wanted: dict[str, Held]) -> None:
    project = chunk.project
    # `in` makes SQLite use the index for is_copy too, and one text may have a hundred thousand retweets.
    groups = project.posts.filter(copy_key__in=among({post.copy_key for post in new}), is_copy__in=[False])
    samples, served = {}, {(post.copy_key, post.event_id) for post in new if post.external_id in wanted}
    for key, event, sample in groups.values_list("copy_key", "event", "sample"):
        samples[key] = sample
        served.add((key, event))
    for post in new:
        post.sample = samples.get(post.copy_key) or copies.sample_for(post.copy_key, project.control_share)
        # The same words may mean other places in another event.
        post.is_copy = (post.copy_key, post.event_id) in served and post.external_id not in wanted
        served.add((post.copy_key, post.event_id))
    chunk.counts["copies"] += sum(post.is_copy for post in new)
    moment = connection.ops.adapt_datetimefield_value
    rows = [
        (p.external_id, p.text, p.event_id, p.lang, moment(p.posted_at), p.thread, p.copy_key, p.sample, p.is_copy)
        for p in new
    ]
    insert_like(Post(project=project, batch=chunk.batch), HELD_FIELDS[1:-2], rows)
    pks = dict(chunk.batch.posts.order_by("-pk").values_list("external_id", "pk")[: len(new)])
    for post in new:
        post.pk = pks[post.external_id]


def _each_post_once(pairs: Labelled) -> list[Labelled]:
    turns: dict[int, Labelled] = defaultdict(list)
    seen: Counter[int] = Counter()
    for pair in pairs:
        turns[seen[pair[0].pk]].append(pair)
        seen[pair[0].pk] += 1
    return list(turns.values())
