"""Storing one chunk of rows, inside its transaction."""

from collections import Counter, defaultdict
from dataclasses import fields
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from annotator.posts import copies, signals
from annotator.posts.bulk import among, insert_like
from annotator.posts.chunks import Chunk, Held, Labelled
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Post
from annotator.posts.reading.repair import carry_over
from annotator.posts.reading.rows import Row
from annotator.projects.models import Project
from annotator.projects.services import event_named

_FIELDS = [field.name for field in fields(Held)]


class Ready(NamedTuple):
    """A row, and what could be worked out before taking the database's lock."""

    row: Row
    copy_key: int
    lang: str


def held(posts: QuerySet[Post]) -> list[Held]:
    return [Held(*values) for values in posts.values_list(*_FIELDS)]


def lock_project(project: Project) -> None:
    """Whoever adds or deletes posts takes this first, so that each group of copies has one post before people."""
    list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values_list("pk"))


def store(chunk: Chunk, ready: list[Ready]) -> None:
    project, options = chunk.project, chunk.options
    lock_project(project)
    pairs, new = _match(chunk, ready)
    # A post that brings people's labels is never kept back as a copy.
    answered = {post.external_id for post, row in pairs if row.labels and options.labels in ("gold", "annotations")}
    wanted = {post.external_id: post for post, _ in pairs if options.copies == "all" or post.external_id in answered}
    freed = [post for post in wanted.values() if post.is_copy]
    Post.objects.filter(pk__in=[post.pk for post in freed]).update(is_copy=False)
    _insert(chunk, new, wanted)
    decided = answered if options.labels == "gold" else ()
    queued = [post for post in (*freed, *(p for p in new if not p.is_copy)) if post.external_id not in decided]
    if queued:
        signals.posts_queued.send(Post, project=project, posts=queued)
    for labelled in _each_post_once([(post, row) for post, row in pairs if row.labels]):
        signals.labels_imported.send(Post, chunk=chunk, labelled=labelled)
        if options.labels == "gold":
            signals.gold_imported.send(Post, chunk=chunk, labelled=labelled)


def _match(chunk: Chunk, ready: list[Ready]) -> tuple[Labelled, list[Held]]:
    """Each row that is accepted, with its post; and those of the posts that are new."""
    project, options = chunk.project, chunk.options
    ids = [row.external_id for row, _, _ in ready]
    known = {post.external_id: post for post in held(project.posts.filter(external_id__in=among(ids)))}
    keys = [key for row, key, _ in ready if row.known_by_text]
    texts = [row.text for row, _, _ in ready if row.known_by_text]
    twins = held(project.posts.filter(copy_key__in=keys, text__in=texts).order_by("-is_copy", "-pk"))
    by_text = {post.text: known.setdefault(post.external_id, post) for post in twins}
    list(lock_posts(post.pk for post in known.values()).values_list("pk"))
    deleted = _deleted(chunk, ids)
    events: dict[str, int] = {}
    pairs, new = [], []
    for row, key, lang in ready:
        post = known.get(row.external_id)
        if row.known_by_text and not (post and post.text == row.text):
            post = by_text.get(row.text, post)
        if post:
            chunk.counts["duplicates"] += 1
            if not carry_over(row, post.text):
                reason = f"The project has the id “{row.external_id}” with another text, which stays."
                chunk.note("rejected", row, reason)
                continue
        elif row.external_id in deleted:
            chunk.skipped["were deleted from the project earlier (--restore brings them back)"] += 1
            continue
        elif not row.text:
            reason = f"The row has no text, and the project has no post “{row.external_id}”. Import the posts first."
            chunk.note("rejected", row, reason)
            continue
        else:
            if row.event not in events:
                events[row.event] = event_named(project, row.event, options.countries).pk
            post = known[row.external_id] = Held(
                0, row.external_id, row.text, events[row.event], lang, row.posted_at, row.thread, key, "", False,
                chunk.batch.pk,
            )  # fmt: skip
            new.append(post)
        for reason in row.repairs:
            chunk.note("repaired", row, reason)
        pairs.append((post, row))
    if options.countries:
        for event in project.events.filter(pk__in={post.event_id for post, _ in pairs} - set(events.values())):
            event_named(project, event.name, options.countries)
    return pairs, new


def _deleted(chunk: Chunk, ids: list[str]) -> set[str]:
    deleted = chunk.project.deleted_posts
    if not deleted.exists():
        return set()
    if chunk.options.restore:
        deleted.filter(external_id__in=ids).delete()
    return set(deleted.filter(external_id__in=ids).values_list("external_id", flat=True))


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
    chunk.counts.update(added=len(new), copies=sum(post.is_copy for post in new))
    moment = connection.ops.adapt_datetimefield_value
    rows = [
        (p.external_id, p.text, p.event_id, p.lang, moment(p.posted_at), p.thread, p.copy_key, p.sample, p.is_copy)
        for p in new
    ]
    insert_like(Post(project=project, batch=chunk.batch), _FIELDS[1:-2], rows)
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
