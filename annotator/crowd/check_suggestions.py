"""What a check question suggests. It must look like any suggestion, and come from nothing that learned the answer."""

import random
from collections.abc import Sequence
from typing import Any, cast

from annotator.crowd.models import Check
from annotator.learning.candidates import gazetteer_order
from annotator.posts.models import Mention, Post, Suggestion
from annotator.workflow.models import Assignment
from annotator.workflow.retyping import retyped
from annotator.workflow.stages import Stage
from modelserver.gazetteer.toponyms import same_place
from modelserver.text.spans import Span, dump_spans, load_spans
from modelserver.text.tokens import tokenize

# A right suggestion cannot tell someone who reads from someone who accepts everything, so this share is spoiled.
SPOILED = 0.5


def prepare(check: Check) -> dict[str, Any]:
    task = check.task
    if task.unaided or check.practice:
        return {}
    spoil = random.random() < SPOILED
    if check.link:
        listed = gazetteer_order(cast(Mention, task.mention)).toponyms
        wrong = _wrong_candidates(check)
        return {"first": listed[0]["id"], "decoy": wrong[0] if spoil and wrong else None} if listed else {}
    spans = _before_deciding(task.post)
    if spoil and spans == load_spans(check.answer()["spans"]):
        spans = spoiled(spans, task.post.masked, list(task.project.types_by_code))
    return {"suggestions": dump_spans(spans)}


def spoiled(spans: Sequence[Span], text: str, types: Sequence[str]) -> list[Span]:
    """With one of a tagger's two plain mistakes: a place missed, or a word taken for one."""
    words = [Span(start, end, random.choice(types)) for start, end in tokenize(text) if text[start:end].isalpha()]
    # A word beside a place could pass for a part of its name.
    apart = [
        w for w in words if w.end - w.start > 3 and not any(w.start - 2 < s.end and s.start < w.end + 2 for s in spans)
    ]
    if apart and (not spans or random.random() < 0.5):
        return [*spans, random.choice([word for word in apart if text[word.start].isupper()] or apart)]
    return random.sample(spans, max(0, len(spans) - 1))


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


def _before_deciding(post: Post) -> list[Span]:
    """What the post's own annotators were shown first, or else what a model that has learned nothing would show."""
    votes = Assignment.objects.votes().filter(task__post=post, task__stage=Stage.LABEL, shown__has_key="suggestions")
    first = votes.order_by("submitted_at").first()
    if first:
        return load_spans(first.shown["suggestions"])
    from annotator.learning.taggers import cold_spans  # numpy would slow every start-up

    return cold_spans(post.project, [post])[0]
