from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignments import api
from annotator.assignments.answers import submit
from annotator.assignments.models import Assignment, Reason, Stage, Task
from annotator.assignments.visibility import visible_answers
from annotator.labeling.consensus import consensus
from annotator.labeling.services import annotation, suggestion_for
from annotator.projects.access import member_of
from annotator.projects.models import Role
from modelserver.spans import dump_spans, load_spans


class AnnotationSerializer(api.AnswerSerializer):
    spans = api.SpanSerializer(many=True)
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
    return api.offer(request, member_of(request, slug, Role.ANNOTATOR), [Stage.LABEL], _present_labeling, _suggested)


@extend_schema(
    summary="Lease the next post to review",
    tags=["review"],
    parameters=[api.AHEAD],
    request=None,
    responses={200: ReviewSerializer, 204: api.NO_WORK},
)
@api_view(["POST"])
def next_to_review(request: Request, slug: str) -> Response:
    return api.offer(request, member_of(request, slug, Role.META, Role.ADMIN), [Stage.REVIEW], _present_review)


@extend_schema(
    summary="Submit or change your spans",
    request=AnnotationSerializer,
    responses={200: api.StoredSerializer, 409: api.TOO_LATE},
)
@api_view(["PUT"])
def submit_spans(request: Request, pk: int, stage: Stage) -> Response:
    assignment = api.own_assignment(request, pk, [stage])
    task, member = assignment.task, assignment.member
    given = api.validated(AnnotationSerializer, request)
    spans = api.checked_spans(given["spans"], task.post, member.project)
    submit(task, member, annotation(spans, given.get("flag", "")), given.get("seconds"))
    return Response({"id": pk})


def _suggested(task: Task) -> dict[str, Any]:
    suggestion = suggestion_for(task)
    return {"suggestions": suggestion.spans, "source": suggestion.source} if suggestion else {}


def _present_labeling(assignment: Assignment) -> dict[str, Any]:
    return {"suggestions": assignment.shown.get("suggestions", [])}


def _present_review(assignment: Assignment) -> dict[str, Any]:
    task = assignment.task
    votes = visible_answers(assignment.member, deciding=task).filter(task__stage=Stage.LABEL).order_by("slot")
    answers = [vote.answer for vote in votes if vote.answer]
    if task.reason == Reason.REOPENED:
        agreed = [mention.span for mention in task.post.mentions.current()]
    else:
        agreed = consensus([load_spans(answer["spans"]) for answer in answers]).mentions
    return {"annotations": answers, "agreed": dump_spans(agreed), "why": task.get_reason_display()}
