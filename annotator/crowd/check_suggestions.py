"""What a check question suggests. It must look like any suggestion, and come from nothing that learned the answer."""

import random
from collections.abc import Sequence
from typing import Any, cast

from annotator.crowd.models import Check
from annotator.learning.candidates import gazetteer_order
from annotator.learning.gazetteer_tagging import gazetteer_spans
from annotator.posts.models import Mention, Post, Suggestion
from annotator.workflow.models import Assignment
from annotator.workflow.retyping import retyped
from annotator.workflow.stages import Stage
from modelserver.gazetteer.same_place import same_place
from modelserver.text.spans import Span, dump_spans, load_spans
from modelserver.text.tokens import tokenize

# A right suggestion cannot tell someone who reads from someone who accepts everything, so this share is spoiled.
SPOILED = 0.5
# A false mention is a word of at least this length, and at least this far from any real one.
SHORTEST_WORD = 4
SMALLEST_GAP = 2


def choose_suggestion(check: Check) -> dict[str, Any]:
    """What a new check will suggest, as `Check.carries` stores it."""
    task = check.task
    if task.unaided or check.practice:
        return {}
    spoil = random.random() < SPOILED
    if check.link:
        candidates = gazetteer_order(cast(Mention, task.mention)).toponyms
        if not candidates:
            return {}
        wrong = _wrong_candidates(check)
        return {"first": candidates[0]["id"], "decoy": wrong[0] if spoil and wrong else None}
    spans = _first_suggestion(task.post)
    if spoil and spans == load_spans(check.answer()["spans"]):
        spans = spoiled(spans, task.post.masked, list(task.project.types_by_code))
    return {"suggestions": dump_spans(spans)}


def spoiled(spans: Sequence[Span], text: str, types: Sequence[str]) -> list[Span]:
    """The spans with one of a tagger's two plain mistakes: a word taken for a place, or a place missed."""
    words = _unmarked_words(spans, text, types)
    if words and (not spans or random.random() < 0.5):
        capitalised = [word for word in words if text[word.start].isupper()]
        return [*spans, random.choice(capitalised or words)]
    return random.sample(spans, max(0, len(spans) - 1))


def _unmarked_words(spans: Sequence[Span], text: str, types: Sequence[str]) -> list[Span]:
    """Each with a random type. A word beside a place is left out, as it could pass for a part of its name."""
    words = []
    for start, end in tokenize(text):
        if not text[start:end].isalpha():
            continue
        word = Span(start, end, random.choice(types))
        with_margin = word._replace(start=start - SMALLEST_GAP, end=end + SMALLEST_GAP)
        if end - start >= SHORTEST_WORD and not any(with_margin.overlaps(span) for span in spans):
            words.append(word)
    return words


def shown_with(check: Check) -> dict[str, Any]:
    project = check.task.project
    if "first" in check.carries:
        return {"candidates": [check.carries["decoy"] or check.carries["first"]], "preselect": True}
    # Where real posts come without suggestions, so must checks.
    if "suggestions" in check.carries and Suggestion.objects.filter(post__project=project).exists():
        return {"suggestions": retyped(check.carries["suggestions"], project.merged_types)}
    return {}


def shown_wrongly(check: Check) -> dict[str, Any]:
    """In place of a right suggestion, for a question that must not be answered by submitting it as it is."""
    task = check.task
    if check.link:
        wrong = _wrong_candidates(check)
        return {"candidates": wrong[:1], "preselect": bool(wrong)}
    right = load_spans(check.answer()["spans"])
    return {"suggestions": dump_spans(spoiled(right, task.post.masked, list(task.project.types_by_code)))}


def _wrong_candidates(check: Check) -> list[str]:
    right = check.link and check.link.toponym
    listed = gazetteer_order(cast(Mention, check.task.mention)).toponyms
    return [toponym["id"] for toponym in listed if not (right and same_place(toponym, right))]


def _first_suggestion(post: Post) -> list[Span]:
    """What the post's own annotators were shown first, or else what a model that has learned nothing would show."""
    votes = Assignment.objects.votes().filter(task__post=post, task__stage=Stage.LABEL, shown__has_key="suggestions")
    first = votes.order_by("submitted_at").first()
    if first:
        return load_spans(first.shown["suggestions"])
    return gazetteer_spans(post.project, [post])[0]
