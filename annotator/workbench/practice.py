"""The practice round: a tutorial's question, and the feedback on its answer."""

import json
from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from annotator.crowd.tutorial import Lesson, lessons, pieces
from annotator.gazetteer.search import search
from annotator.posts.models import Post
from annotator.projects.access import project_page
from annotator.projects.models import Member
from annotator.workbench.items import checked_spans, post_json
from annotator.workbench.pages import types_json
from annotator.workbench.serializers import span_list
from annotator.workflow.stages import BLIND_STAGES, Stage
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.spans import Span

CHOICES = 6


@project_page()
def practice_page(request: HttpRequest, member: Member) -> HttpResponse:
    stage = request.GET.get("stage", Stage.LABEL)
    if stage not in BLIND_STAGES:
        raise Http404
    practice, examples = lessons(member, stage)
    numbers = {str(number): number for number in range(1, len(practice) + 1)}
    number = numbers.get(request.GET.get("number", ""))
    if number is None:
        return render(request, "crowd/round.html", {"stage": stage, "examples": examples, "total": len(practice)})
    context = {"number": number, "total": len(practice), "onward": f"?stage={stage}&number={number + 1}"}
    return render(request, "crowd/practice.html", context | exercise(practice[number - 1], request.POST))


def exercise(lesson: Lesson, posted: Mapping[str, Any]) -> dict[str, Any]:
    """The context of templates/crowd/practice.html: the question or, once `posted` answers it, the feedback."""
    if lesson.toponym:
        return {"lesson": lesson} | _linking_exercise(lesson, lesson.toponym, posted.get("toponym"))
    return {"lesson": lesson} | _labeling_exercise(lesson, posted.get("spans", ""))


def _linking_exercise(lesson: Lesson, right: Toponym, chosen_id: str | None) -> dict[str, Any]:
    post = lesson.post
    mention = lesson.spans[0]
    choices = search(post.project, post.masked[mention.start : mention.end], event=post.event, limit=CHOICES).toponyms
    if not any(same_place(choice, right) for choice in choices):
        choices.append(right)
    for choice in choices:
        if choice["id"] == chosen_id:
            return {"choices": choices, "answered": True, "chosen": choice, "right": same_place(choice, right)}
    return {"choices": choices}


def _labeling_exercise(lesson: Lesson, spans_json: str) -> dict[str, Any]:
    post = lesson.post
    context = {"post": post_json(post), "types": types_json(post.project)}
    spans = _read_spans(spans_json, post)
    if spans is None:
        return context
    mistakes = _mistakes(lesson, spans)
    return context | {
        "answered": True,
        "given": pieces(post, spans),
        "right": set(spans) == set(lesson.spans),
        "faults": mistakes,
    }


def _read_spans(spans_json: str, post: Post) -> list[Span] | None:
    try:
        return checked_spans(span_list().run_validation(json.loads(spans_json)), post, post.project)
    except (ValueError, RecursionError, ValidationError):
        return None


def _mistakes(lesson: Lesson, given: list[Span]) -> list[str]:
    text = lesson.post.masked
    types = lesson.post.project.types_by_code
    mistakes = []
    for right in lesson.spans:
        if right in given:
            continue
        words = {"name": text[right.start : right.end], "type": _(types[right.type].name)}
        if any((span.start, span.end) == (right.start, right.end) for span in given):
            mistakes.append(_("“%(name)s” has the type %(type)s.") % words)
        elif any(right.overlaps(span) for span in given):
            mistakes.append(_("Mark exactly “%(name)s”.") % words)
        else:
            mistakes.append(_("You missed “%(name)s”.") % words)
    for span in given:
        if not any(span.overlaps(right) for right in lesson.spans):
            mistakes.append(_("“%(name)s” should not be marked.") % {"name": text[span.start : span.end]})
    return mistakes
