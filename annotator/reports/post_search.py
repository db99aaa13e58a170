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
_MARKS = regex.compile(r"[\p{Mn}\p{Cf}ـ]+")
_VARIANTS = {"ى": "ي", "ی": "ي", "ة": "ه", "ک": "ك", "ٱ": "ا", "ı": "i", "’": "'"}
DECIDED = Q(decided_at__isnull=False)


def scope(viewer: Member, filters: Filters) -> QuerySet[Post]:
    return Post.objects.filter(event=filters["event"]) if filters["event"] else viewer.project.posts.all()


def page(viewer: Member, filters: Filters) -> tuple[list[int], int | None]:
    """Some matching posts' ids, and where to go on from, if anywhere. One window is searched, so there may be none."""
    posts = scope(viewer, filters)
    part = window(posts, filters["after"] or 0)
    ids = list(islice(matching(viewer, filters, part.of(posts)), PAGE + 1))
    return ids[:PAGE], ids[PAGE - 1] if len(ids) > PAGE else part.until


def matching(viewer: Member, filters: Filters, posts: QuerySet[Post]) -> Iterator[int]:
    """The database narrows the posts down, and what it cannot judge is judged here."""
    words = [_folded(word) for word in filters["q"].split()]
    posts = posts.filter(posted_within(filters["since"], filters["until"]), *_conditions(viewer, filters))

    def says_the_words(external_id: str, text: str) -> bool:
        if not words or external_id == filters["q"]:
            return True
        # Masking is the dearer step, so it is left to the few posts that have the words at all.
        return _has_all(text, words) and _has_all(mask(text), words)

    if not filters["marked"]:
        rows = posts.values_list("pk", "external_id", "text").iterator(1000 if words else PAGE + 1)
        return (pk for pk, *post in rows if says_the_words(*post))
    cell = min(filters["marked"], filters["other"]), max(filters["marked"], filters["other"])
    fields = ("task__post", "task__post__external_id", "task__post__text", "task", "answer")
    votes = visible_answers(viewer, Q(task__stage=Stage.LABEL, task__post__in=posts))
    by_post = groupby(votes.order_by("task__post_id").values_list(*fields).iterator(), lambda row: row[:3])
    return (pk for (pk, *post), answers in by_post if says_the_words(*post) and _confused(list(answers), cell))


def _has_all(text: str, words: list[str]) -> bool:
    folded = _folded(text)
    return all(word in folded for word in words)


def _folded(text: str) -> str:
    """Without case, accents or Arabic letter variants, which no database's own search folds for us."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for variant, letter in _VARIANTS.items():
        bare = bare.replace(variant, letter)
    return bare


def matching_mentions(filters: Filters) -> QuerySet[Mention]:
    mentions = Mention.objects.current()
    mentions = mentions.filter(**{f: filters[name] for f, name in (("type", "type"), ("key", "name")) if filters[name]})
    ids = [""] if filters["state"] == "unresolvable" else filters["toponym"].split(",") if filters["toponym"] else []
    if ids:
        # The cast keeps the database from reading all of a much-mentioned place's links for each mention.
        links = Link.objects.current().filter(mention=OuterRef("pk")).alias(place=Cast("toponym_id", TextField()))
        mentions = mentions.filter(Exists(links.filter(place__in=ids)))
    return mentions


def _conditions(viewer: Member, filters: Filters) -> Iterator[Any]:
    waiting = Task.objects.filter(post=OuterRef("pk"), state__in=OPEN)
    votes = visible_answers(viewer, Q(task__post=OuterRef("pk"), task__stage=Stage.LABEL))
    match filters["state"]:
        case "label" | "review":
            yield Exists(waiting.filter(stage=filters["state"]))
        case "decided":
            yield DECIDED
        case "reviewed":
            yield Q(decided_by=Post.DecidedBy.REVIEW)
        case "empty":
            yield DECIDED & ~Exists(Mention.objects.current().filter(post=OuterRef("pk")))
        case "linking":
            yield DECIDED & Exists(waiting)
        case "outdated":
            yield DECIDED & ~Exists(votes.filter(shown__guidelines=viewer.project.guidelines_version)) & Exists(votes)
    if filters["type"] or filters["name"] or filters["toponym"] or filters["state"] == "unresolvable":
        yield DECIDED & Exists(matching_mentions(filters).filter(post=OuterRef("pk")))
    if filters["by"]:
        yield Exists(votes.alias(by=F("member") + 0).filter(by=filters["by"]))  # + 0: not by way of all their answers
    if filters["marked"]:
        for code in {filters["marked"], filters["other"]} - {""}:
            yield Exists(votes.filter(holds_type("answer", code)))


def _confused(votes: list[Any], cell: tuple[str, str]) -> bool:
    answers = [(task, load_spans(answer["spans"])) for *_, task, answer in votes]
    return any(task == same and cell in confusions(a, b) for (task, a), (same, b) in combinations(answers, 2))
