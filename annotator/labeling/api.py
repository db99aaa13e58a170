from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignments import api
from annotator.assignments.answers import StaleAnswer, submit
from annotator.assignments.models import Assignment, Stage, Task
from annotator.assignments.visibility import visible_answers
from annotator.labeling.services import annotation, suggestion_for
from annotator.projects.access import member_of
from annotator.projects.models import Member, Role
from annotator.workflow.deciding_posts import proposed_mentions
from modelserver.spans import dump_spans, load_spans


class AnnotationSerializer(api.AnswerSerializer):
    spans = api.span_list()
    flag = serializers.CharField(
        required=False, allow_blank=True, max_length=1000, help_text="A note that sends the post to review."
    )


class LabelingSerializer(api.OfferSerializer):
    suggestions = api.SpanSerializer(many=True)


class ReviewSerializer(api.OfferSerializer):
    annotations = AnnotationSerializer(many=True)
    agreed = api.SpanSerializer(many=True, help_text="The spans with a majority, or a reopened post's mentions.")
    why = serializers.CharField()


@extend_schema(
    summary="Lease the next post to label",
    tags=["labeling"],
    parameters=[api.AHEAD],
    request=None,
    responses={200: LabelingSerializer, 204: api.NO_WORK},
)
@api_view(["POST"])
def next_to_label(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ANNOTATOR)
    return _offer_labeling(member, ahead=api.switch(request, "ahead"))


@extend_schema(
    summary="Lease the next post to review",
    tags=["review"],
    parameters=[api.AHEAD],
    request=None,
    responses={200: ReviewSerializer, 204: api.NO_WORK},
)
@api_view(["POST"])
def next_to_review(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.META, Role.ADMIN)
    return _offer_review(member, ahead=api.switch(request, "ahead"))


_SUBMIT_SCHEMA = extend_schema(
    methods=["PUT"],
    summary="Submit or change your spans",
    parameters=[api.NEXT],
    request=AnnotationSerializer,
    responses={200: api.StoredSerializer, 409: api.TOO_LATE},
)


@extend_schema(methods=["GET"], summary="A post that you were given, with your answer", responses=LabelingSerializer)
@_SUBMIT_SCHEMA
@api_view(["GET", "PUT"])
def labeling_item(request: Request, pk: int) -> Response:
    assignment = api.own_assignment(request, pk, [Stage.LABEL])
    if request.method == "PUT":
        return _submit_spans(request, assignment, _offer_labeling)
    return api.own_item(assignment, _present_labeling)


@extend_schema(methods=["GET"], summary="A post that you were given, with your decision", responses=ReviewSerializer)
@_SUBMIT_SCHEMA
@api_view(["GET", "PUT"])
def review_item(request: Request, pk: int) -> Response:
    assignment = api.own_assignment(request, pk, [Stage.REVIEW])
    if request.method == "PUT":
        return _submit_spans(request, assignment, _offer_review)
    return api.own_item(assignment, _present_review)


def _submit_spans(request: Request, assignment: Assignment, offer_next: Callable[[Member], Response]) -> Response:
    task, member = assignment.task, assignment.member
    wants_next = api.switch(request, "next")
    given = api.validated(AnnotationSerializer, request)
    spans = api.checked_spans(given["spans"], task.post, member.project)
    answer = annotation(spans, given.get("flag", ""))
    try:
        stored = submit(task, member, answer, **api.submit_options(assignment, given))
    except StaleAnswer as error:
        return api.stale_reply(error)
    reply = api.stored_json(stored)
    if wants_next:
        # The member is read again, as a wrong answer to a check question may have paused them.
        reply["next"] = offer_next(member_of(request, member.project.slug)).data
    return Response(reply)


def _offer_labeling(member: Member, ahead: bool = False) -> Response:
    return api.offer(member, [Stage.LABEL], _present_labeling, _suggested, ahead=ahead)


def _offer_review(member: Member, ahead: bool = False) -> Response:
    return api.offer(member, [Stage.REVIEW], _present_review, ahead=ahead)


def _suggested(task: Task) -> dict[str, Any]:
    suggestion = suggestion_for(task)
    return {"suggestions": suggestion.spans, "source": suggestion.source} if suggestion else {}


def _present_labeling(assignment: Assignment) -> dict[str, Any]:
    return {"suggestions": assignment.shown.get("suggestions", [])}


def _present_review(assignment: Assignment) -> dict[str, Any]:
    task = assignment.task
    votes = visible_answers(assignment.member, deciding=task).filter(task__stage=Stage.LABEL).order_by("slot")
    answers = [vote.answer for vote in votes if vote.answer]
    agreed = proposed_mentions(task, [load_spans(answer["spans"]) for answer in answers])
    return {"annotations": answers, "agreed": dump_spans(agreed), "why": task.get_reason_display()}
