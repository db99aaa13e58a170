"""Finding the posts that a `forms.PostFilter` describes, without showing the viewer what they may not see."""

import unicodedata
from collections.abc import Iterator
from itertools import combinations, groupby, islice
from typing import Any

import regex
from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.posts.models import Mention, Post
from annotator.posts.windows import window
from annotator.projects.models import Member
from annotator.reports.places import posted_within
from annotator.workflow.agreement.confusion import confusions
from annotator.workflow.models import OPEN, Link, Task
from annotator.workflow.stages import Stage
from annotator.workflow.type_merging import holds_type
from annotator.workflow.visibility import visible_answers
from modelserver.text.masking import mask
from modelserver.text.spans import load_spans

Filters = dict[str, Any]
PAGE = 40
ROWS_FETCHED_AT_ONCE = 1000
_MARKS = regex.compile(r"[\p{Mn}\p{Cf}ـ]+")
_VARIANTS = {"ى": "ي", "ی": "ي", "ة": "ه", "ک": "ك", "ٱ": "ا", "ı": "i", "’": "'"}
DECIDED = Q(decided_at__isnull=False)


def scope(viewer: Member, filters: Filters) -> QuerySet[Post]:
    if filters["event"]:
        return Post.objects.filter(event=filters["event"])
    return viewer.project.posts.all()


def page(viewer: Member, filters: Filters) -> tuple[list[int], int | None]:
    """Some matching posts' ids, and the id after which to go on, if any.

    Only one window of posts is searched, so a page may be empty and still not be the last.
    """
    posts = scope(viewer, filters)
    searched = window(posts, filters["after"] or 0)
    ids = list(islice(matching(viewer, filters, searched.of(posts)), PAGE + 1))
    if len(ids) > PAGE:
        return ids[:PAGE], ids[PAGE - 1]
    return ids, searched.until


def matching(viewer: Member, filters: Filters, posts: QuerySet[Post]) -> Iterator[int]:
    """The database narrows the posts down. Words and confused types are then checked here."""
    words = [_fold(word) for word in filters["q"].split()]
    posts = posts.filter(posted_within(filters["since"], filters["until"]), *_conditions(viewer, filters))
    if filters["marked"]:
        rows = _posts_with_confusion(viewer, posts, filters["marked"], filters["other"])
    else:
        # With no words to look for, every row is a result, and one page of them is enough.
        chunk_size = ROWS_FETCHED_AT_ONCE if words else PAGE + 1
        rows = posts.values_list("pk", "external_id", "text").iterator(chunk_size)

    for pk, external_id, text in rows:
        if not words or external_id == filters["q"] or _has_words(text, words):
            yield pk


def _posts_with_confusion(
    viewer: Member, posts: QuerySet[Post], one_type: str, other_type: str
) -> Iterator[tuple[int, str, str]]:
    """The primary key, id and text of each post in that cell of the confusion matrix."""
    cell = min(one_type, other_type), max(one_type, other_type)
    votes = visible_answers(viewer, Q(task__stage=Stage.LABEL, task__post__in=posts))
    fields = ("task__post", "task__post__external_id", "task__post__text", "task", "answer")
    rows = votes.order_by("task__post_id").values_list(*fields).iterator()
    for post, post_rows in groupby(rows, key=lambda row: row[:3]):
        answers = [(task, load_spans(answer["spans"])) for *_post, task, answer in post_rows]
        for (task, spans), (other_task, other_spans) in combinations(answers, 2):
            if task == other_task and cell in confusions(spans, other_spans):
                yield post
                break


def _has_words(text: str, words: list[str]) -> bool:
    # Masking is slow, so only the few posts that have the words at all are masked.
    return _has_all(text, words) and _has_all(mask(text), words)


def _has_all(text: str, words: list[str]) -> bool:
    folded = _fold(text)
    return all(word in folded for word in words)


def _fold(text: str) -> str:
    """Without case, accents or Arabic letter variants, which no database's own search folds for us."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for variant, letter in _VARIANTS.items():
        bare = bare.replace(variant, letter)
    return bare


def matching_mentions(filters: Filters) -> QuerySet[Mention]:
    mentions = Mention.objects.current()
    if filters["type"]:
        mentions = mentions.filter(type=filters["type"])
    if filters["name"]:
        mentions = mentions.filter(key=filters["name"])

    if filters["state"] == "unresolvable":
        toponym_ids = [""]
    elif filters["toponym"]:
        toponym_ids = filters["toponym"].split(",")
    else:
        return mentions
    links = Link.objects.current().filter(mention=OuterRef("pk"))
    # The cast keeps the database from reading all of a much-mentioned place's links for each
    # mention.
    links = links.alias(place=Cast("toponym_id", TextField())).filter(place__in=toponym_ids)
    return mentions.filter(Exists(links))


def _conditions(viewer: Member, filters: Filters) -> Iterator[Any]:
    open_tasks = Task.objects.filter(post=OuterRef("pk"), state__in=OPEN)
    votes = visible_answers(viewer, Q(task__post=OuterRef("pk"), task__stage=Stage.LABEL))
    match filters["state"]:
        case "label" | "review":
            yield Exists(open_tasks.filter(stage=filters["state"]))
        case "decided":
            yield DECIDED
        case "reviewed":
            yield Q(decided_by=Post.DecidedBy.REVIEW)
        case "empty":
            yield DECIDED & ~Exists(Mention.objects.current().filter(post=OuterRef("pk")))
        case "linking":
            yield DECIDED & Exists(open_tasks)
        case "outdated":
            recent_votes = votes.filter(shown__guidelines=viewer.project.guidelines_version)
            yield DECIDED & ~Exists(recent_votes) & Exists(votes)
    if filters["type"] or filters["name"] or filters["toponym"] or filters["state"] == "unresolvable":
        yield DECIDED & Exists(matching_mentions(filters).filter(post=OuterRef("pk")))
    if filters["by"]:
        # Adding 0 keeps the database from reading all of the member's answers for each post.
        yield Exists(votes.alias(by=F("member") + 0).filter(by=filters["by"]))
    if filters["marked"]:
        for code in {filters["marked"], filters["other"]} - {""}:
            yield Exists(votes.filter(holds_type("answer", code)))
