from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignments import api
from annotator.assignments.models import PHASES
from annotator.linking import context, serializers
from annotator.linking.judging import judge, toponym_for
from annotator.linking.phases import Correction, Judgement
from annotator.linking.presenting import present
from annotator.projects.access import member_of
from modelserver.spans import dump_spans


@extend_schema(
    summary="Lease the next mention to link",
    tags=["linking"],
    parameters=[api.AHEAD, OpenApiParameter("phase", int, enum=[1, 2, 3], description="Only from this queue.")],
    request=None,
    responses={200: serializers.LinkingSerializer, 204: api.NO_WORK},
)
@api_view(["POST"])
def next_to_link(request: Request, slug: str) -> Response:
    member, wanted = member_of(request, slug), request.query_params.get("phase")
    # Later phases first: they finish mentions that others have started.
    stages = [stage for stage, phase in reversed(PHASES.items()) if wanted in (None, str(phase))]
    if not stages:
        raise ValidationError({"phase": ["Give 1, 2 or 3."]})
    return api.offer(request, member, stages, present)


@extend_schema(
    summary="Submit or change your judgement",
    request=serializers.JudgementSerializer,
    responses={200: serializers.JudgedSerializer, 409: api.TOO_LATE},
)
@api_view(["PUT"])
def submit_judgement(request: Request, pk: int) -> Response:
    assignment = api.own_assignment(request, pk, list(PHASES))
    given = api.validated(serializers.JudgementSerializer, request)
    correction = None
    if asked := given.get("correction"):
        spans = api.checked_spans(asked["spans"], assignment.task.post, assignment.member.project, "correction")
        seen = assignment.shown.get("revision", -1)
        correction = Correction(spans=dump_spans(spans), reason=asked["reason"], revision=seen)
    judgement = Judgement(
        toponym=toponym_for(assignment, given["toponym"]) if given.get("toponym") else None,
        confidence=None if correction else given["confidence"],
        keyword=given["keyword"],
        comment=given["comment"],
        features=given["features"],
        correction=correction,
    )
    return Response({"id": pk, "left_out": judge(assignment, judgement, given["also"], given.get("seconds"))})


@extend_schema(
    summary="The post's thread, or the event's other posts with one of its hashtags",
    parameters=[OpenApiParameter("hashtag", str, description="With its #. Without this, the thread.")],
    responses=serializers.RelatedPostSerializer(many=True),
)
@api_view(["GET"])
def related_posts(request: Request, pk: int) -> Response:
    post, hashtag = api.own_assignment(request, pk, list(PHASES)).task.post, request.query_params.get("hashtag")
    if hashtag and hashtag not in context.hashtags(post):
        raise ValidationError({"hashtag": ["The post has no such hashtag."]})
    related = context.with_hashtag(post, hashtag) if hashtag else context.thread(post)
    return Response([{"text": other.masked, "lang": other.lang} for other in related])
