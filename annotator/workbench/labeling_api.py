"""The endpoints for labelling and review."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import member_of
from annotator.projects.models import Role
from annotator.projects.validation import validated
from annotator.workbench import items
from annotator.workbench.access import own_assignment
from annotator.workbench.serializers import (
    AHEAD,
    NEXT,
    NO_WORK,
    TOO_LATE,
    AnswerSerializer,
    OfferSerializer,
    SpanSerializer,
    StoredSerializer,
    span_list,
)
from annotator.workbench.submitting import submit_annotation
from annotator.workflow.answers import StaleAnswer, annotation
from annotator.workflow.deciding_posts import proposed_mentions
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import dump_spans, load_spans


class AnnotationSerializer(AnswerSerializer):
    spans = span_list()
    flag = serializers.CharField(
        required=False, allow_blank=True, max_length=1000, help_text="A note that sends the post to review."
    )


class LabelingSerializer(OfferSerializer):
    suggestions = SpanSerializer(many=True)


class ReviewSerializer(OfferSerializer):
    annotations = AnnotationSerializer(many=True)
    agreed = SpanSerializer(many=True, help_text="The spans with a majority, or a reopened post's mentions.")
    why = serializers.CharField()


@extend_schema(
    summary="Lease the next post to label",
    tags=["labeling"],
    parameters=[AHEAD],
    request=None,
    responses={200: LabelingSerializer, 204: NO_WORK},
)
@api_view(["POST"])
def next_to_label(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ANNOTATOR)
    return items.offer(member, [Stage.LABEL], _present_labeling, ahead=items.switch(request, "ahead"))


@extend_schema(
    summary="Lease the next post to review",
    tags=["review"],
    parameters=[AHEAD],
    request=None,
    responses={200: ReviewSerializer, 204: NO_WORK},
)
@api_view(["POST"])
def next_to_review(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.META, Role.ADMIN)
    return items.offer(member, [Stage.REVIEW], _present_review, ahead=items.switch(request, "ahead"))


_SUBMIT_SCHEMA = extend_schema(
    methods=["PUT"],
    summary="Submit or change your spans",
    parameters=[NEXT],
    request=AnnotationSerializer,
    responses={200: StoredSerializer, 409: TOO_LATE},
)


@extend_schema(methods=["GET"], summary="A post that you were given, with your answer", responses=LabelingSerializer)
@_SUBMIT_SCHEMA
@api_view(["GET", "PUT"])
def labeling_item(request: Request, pk: int) -> Response:
    assignment = own_assignment(request, pk, [Stage.LABEL])
    if request.method == "PUT":
        return _submit_spans(request, assignment, _present_labeling)
    return items.own_item(assignment, _present_labeling)


@extend_schema(methods=["GET"], summary="A post that you were given, with your decision", responses=ReviewSerializer)
@_SUBMIT_SCHEMA
@api_view(["GET", "PUT"])
def review_item(request: Request, pk: int) -> Response:
    assignment = own_assignment(request, pk, [Stage.REVIEW])
    if request.method == "PUT":
        return _submit_spans(request, assignment, _present_review)
    return items.own_item(assignment, _present_review)


def _submit_spans(request: Request, assignment: Assignment, present: items.Presenter) -> Response:
    task = assignment.task
    wants_next = items.switch(request, "next")
    given = validated(AnnotationSerializer, request)
    spans = items.checked_spans(given["spans"], task.post, task.project)
    answer = annotation(spans, given.get("flag", ""))
    try:
        stored = submit_annotation(assignment, answer, items.details_of(assignment, given))
    except StaleAnswer as error:
        return items.stale_reply(error)
    reply = items.stored_json(stored.assignment)
    if wants_next:
        reply["next"] = items.offer(assignment.member, [task.stage], present).data
    return Response(reply)


def _present_labeling(assignment: Assignment) -> dict[str, Any]:
    return {"suggestions": assignment.shown.get("suggestions", [])}


def _present_review(assignment: Assignment) -> dict[str, Any]:
    task = assignment.task
    votes = visible_answers(assignment.member, deciding=task).filter(task__stage=Stage.LABEL).order_by("slot")
    answers = [vote.answer for vote in votes if vote.answer]
    agreed = proposed_mentions(task, [load_spans(answer["spans"]) for answer in answers])
    return {"annotations": answers, "agreed": dump_spans(agreed), "why": task.get_reason_display()}
