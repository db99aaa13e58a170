"""A person's own answers, newest first, as a page and as an endpoint."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import member_of, project_page
from annotator.projects.models import Member
from annotator.workbench.items import may_answer
from annotator.workbench.post_context import excerpt
from annotator.workflow.models import Assignment
from annotator.workflow.stages import PHASES, Stage, may_work_at

PAGE_SIZE = 50
SPANS_NAMED = 10
# By the name of the page on which such answers are given.
STAGES: dict[str, list[str]] = {"label": [Stage.LABEL], "review": [Stage.REVIEW], "link": list(PHASES)}
TITLES = {"label": gettext_lazy("Label"), "review": gettext_lazy("Review"), "link": gettext_lazy("Link")}


class BeforeSerializer(serializers.Serializer):
    before = serializers.IntegerField(
        required=False, min_value=1, max_value=2**62, help_text="An answer's id: only those submitted before it."
    )


class OwnAnswerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    submitted_at = serializers.DateTimeField()
    can_change = serializers.BooleanField()
    group = serializers.IntegerField(allow_null=True, help_text="The answer whose `also` this one was given by.")
    excerpt = serializers.DictField(help_text="Of the post: `before`, `text` (the mention, if any) and `after`.")
    lang = serializers.CharField()
    summary = serializers.CharField(help_text="The answer in words.")
    url = serializers.CharField(help_text="The page that shows it.")


class OwnAnswersSerializer(serializers.Serializer):
    results = OwnAnswerSerializer(many=True)
    before = serializers.IntegerField(allow_null=True, help_text="Gives the next page. Null on the last.")


class Listing(NamedTuple):
    results: list[dict[str, Any]]
    before: int | None


@extend_schema(summary="Your own answers, newest first", parameters=[BeforeSerializer], responses=OwnAnswersSerializer)
@api_view(["GET"])
def list_answers(request: Request, slug: str, page: str) -> Response:
    member = member_of(request, slug)
    asked = BeforeSerializer(data=request.query_params)
    asked.is_valid(raise_exception=True)
    listing = own_answers(member, STAGES[page], asked.validated_data.get("before"))
    return Response(listing._asdict())


@project_page()
def answers_page(request: HttpRequest, member: Member) -> HttpResponse:
    page = request.GET.get("page", "")
    asked = BeforeSerializer(data=request.GET)
    if not asked.is_valid() or (page and page not in STAGES):
        raise Http404
    listing = own_answers(member, STAGES.get(page, Stage.values), asked.validated_data.get("before"))
    return render(request, "workbench/answers.html", {"listing": listing, "page": page, "titles": TITLES})


def own_answers(member: Member, stages: Sequence[str], before: int | None) -> Listing:
    allowed = [stage for stage in stages if may_work_at(member, stage)]
    answered = member.assignments.filter(state=Assignment.State.SUBMITTED, task__stage__in=allowed)
    last_seen = answered.filter(pk=before).first() if before else None
    if last_seen:
        time = last_seen.submitted_at
        answered = answered.filter(Q(submitted_at__lt=time) | Q(submitted_at=time, pk__lt=last_seen.pk))
    newest_first = answered.select_related("task__post__event", "task__mention").order_by("-submitted_at", "-pk")
    found = list(newest_first[: PAGE_SIZE + 1])
    listed = found[:PAGE_SIZE]

    # Many answers can be on one long post, which should be masked only once.
    posts = {assignment.task.post_id: assignment.task.post for assignment in listed}
    rows = [_row(assignment, member, posts[assignment.task.post_id].masked) for assignment in listed]
    return Listing(rows, before=listed[-1].pk if len(found) > PAGE_SIZE else None)


def _row(assignment: Assignment, member: Member, text: str) -> dict[str, Any]:
    task = assignment.task
    page = next(name for name, stages in STAGES.items() if task.stage in stages)
    start, end = (task.mention.start, task.mention.end) if task.mention else (0, 0)
    return {
        "id": assignment.pk,
        "version": assignment.version,
        "submitted_at": assignment.submitted_at,
        "can_change": may_answer(assignment, member),
        "group": assignment.group,
        "excerpt": excerpt(text, start, end),
        "lang": task.post.lang,
        "summary": _summary(assignment.answer or {}, text, member),
        "url": reverse(page, args=[member.project.slug], query={"answer": assignment.pk}),
    }


def _summary(answer: dict[str, Any], text: str, member: Member) -> str:
    if "spans" in answer:
        return _spans_in_words(answer["spans"], text, member) or gettext("No places")
    if answer["correction"]:
        spans = _spans_in_words(answer["correction"]["spans"], text, member)
        return gettext("Correction: %s") % (spans or gettext("drop the mention"))
    toponym = answer["toponym"]
    if not toponym:
        return gettext("No place found")
    parts = [toponym["name"], toponym["address"].get("state"), toponym["address"].get("country")]
    return ", ".join(dict.fromkeys(filter(None, parts)))


def _spans_in_words(spans: list[dict[str, Any]], text: str, member: Member) -> str:
    names = []
    for span in spans[:SPANS_NAMED]:
        kind = member.project.types_by_code.get(span["type"])
        type_name = gettext(kind.name) if kind else span["type"]
        names.append(f"{text[span['start'] : span['end']]} ({type_name})")
    if len(spans) > SPANS_NAMED:
        names.append("…")
    return " · ".join(names)
