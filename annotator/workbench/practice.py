"""The practice round: a tutorial's question, and the feedback on its answer."""

import json
from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from annotator.crowd.scoring import score
from annotator.crowd.tutorial import Lesson, lessons, pieces
from annotator.gazetteer.search import search
from annotator.posts.models import Post
from annotator.projects.access import project_page
from annotator.projects.models import Member
from annotator.workbench.items import checked_spans, post_json
from annotator.workbench.serializers import SpanSerializer
from annotator.workflow.stages import BLIND_STAGES, Stage
from modelserver.gazetteer.toponyms import same_place
from modelserver.text.spans import Span, dump_spans


@project_page()
def practice_page(request: HttpRequest, member: Member) -> HttpResponse:
    stage, number = request.GET.get("stage", Stage.LABEL), request.GET.get("number", "")
    if stage not in BLIND_STAGES:
        raise Http404
    items, examples = lessons(member, stage)
    if number not in [str(n + 1) for n in range(len(items))]:
        return render(request, "crowd/round.html", {"stage": stage, "examples": examples, "total": len(items)})
    context = {"number": int(number), "total": len(items), "onward": f"?stage={stage}&number={int(number) + 1}"}
    return render(request, "crowd/practice.html", context | exercise(items[int(number) - 1], request.POST))


def exercise(lesson: Lesson, posted: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The context of templates/crowd/practice.html: the question or, once `posted` answers it, the feedback."""
    post, project = lesson.post, lesson.post.project
    context: dict[str, Any] = {"lesson": lesson}
    if lesson.toponym:
        right, (start, end, _code) = lesson.toponym, lesson.spans[0]
        listed = search(project, post.masked[start:end], event=post.event, limit=6).toponyms
        context["choices"] = listed if any(same_place(it, right) for it in listed) else [*listed, right]
        chosen = next((it for it in context["choices"] if posted and it["id"] == posted.get("toponym")), None)
        if chosen:
            context |= {"answered": True, "chosen": chosen, "right": same_place(chosen, right)}
        return context
    types = [{"code": kind.code, "name": _(kind.name), "key": kind.key} for kind in project.types_by_code.values()]
    context |= {"post": post_json(post), "types": types}
    if posted and (spans := _spans_in(posted.get("spans", ""), post)) is not None:
        right_too = score({"spans": dump_spans(spans)}, {"spans": dump_spans(lesson.spans)}) == 1
        context |= {"answered": True, "given": pieces(post, spans), "right": right_too, "faults": faults(lesson, spans)}
    return context


def _spans_in(text: str, post: Post) -> list[Span] | None:
    try:
        given = SpanSerializer(data=json.loads(text), many=True)
        given.is_valid(raise_exception=True)
        return checked_spans(given.validated_data, post, post.project)
    except (ValueError, RecursionError, ValidationError):
        return None


def faults(lesson: Lesson, given: list[Span]) -> list[str]:
    text, types, said = lesson.post.masked, lesson.post.project.types_by_code, []
    for right in (span for span in lesson.spans if span not in given):
        words = {"name": text[right.start : right.end], "type": _(types[right.type].name)}
        if any(span[:2] == right[:2] for span in given):
            said.append(_("“%(name)s” has the type %(type)s.") % words)
        elif any(map(right.overlaps, given)):
            said.append(_("Mark exactly “%(name)s”.") % words)
        else:
            said.append(_("You missed “%(name)s”.") % words)
    extra = (span for span in given if not any(map(span.overlaps, lesson.spans)))
    return said + [_("“%(name)s” should not be marked.") % {"name": text[span.start : span.end]} for span in extra]
