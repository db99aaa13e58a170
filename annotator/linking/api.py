from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignments import api
from annotator.assignments.answers import StaleAnswer
from annotator.assignments.models import PHASES, Assignment
from annotator.linking import context, serializers
from annotator.linking.judging import judge, toponym_for
from annotator.linking.phases import Correction, Judgement
from annotator.linking.presenting import present
from annotator.projects.access import member_of
from modelserver.spans import dump_spans

PHASE = OpenApiParameter("phase", int, enum=[1, 2, 3], description="Take the next mention only from this queue.")


@extend_schema(
    summary="Lease the next mention to link",
    tags=["linking"],
    parameters=[api.AHEAD, PHASE],
    request=None,
    responses={200: serializers.LinkingSerializer, 204: api.NO_WORK},
)
@api_view(["POST"])
def next_to_link(request: Request, slug: str) -> Response:
    member = member_of(request, slug)
    return api.offer(member, _wanted_stages(request), present, ahead=api.switch(request, "ahead"))


@extend_schema(
    methods=["GET"],
    summary="A mention that you were given, with your judgement",
    responses=serializers.LinkingSerializer,
)
@extend_schema(
    methods=["PUT"],
    summary="Submit or change your judgement",
    parameters=[api.NEXT, PHASE],
    request=serializers.JudgementSerializer,
    responses={200: serializers.JudgedSerializer, 409: api.TOO_LATE},
)
@api_view(["GET", "PUT"])
def linking_item(request: Request, pk: int) -> Response:
    assignment = api.own_assignment(request, pk, list(PHASES))
    if request.method == "PUT":
        return _submit_judgement(request, assignment)
    return api.own_item(assignment, present)


def _submit_judgement(request: Request, assignment: Assignment) -> Response:
    wants_next = api.switch(request, "next")
    stages = _wanted_stages(request)
    given = api.validated(serializers.JudgementSerializer, request)
    judgement = _judgement(assignment, given)
    options = api.submit_options(assignment, given)
    try:
        judged = judge(assignment, judgement, given.get("also"), given.get("also_before"), **options)
    except StaleAnswer as error:
        return api.stale_reply(error)
    reply = api.stored_json(judged.stored) | {"also": judged.also, "left_out": judged.left_out, "kept": judged.kept}
    if wants_next:
        # The member is read again, as a wrong answer to a check question may have paused them.
        member = member_of(request, assignment.member.project.slug)
        reply["next"] = api.offer(member, stages, present).data
    return Response(reply)


def _judgement(assignment: Assignment, given: dict[str, Any]) -> Judgement:
    correction = None
    if asked := given.get("correction"):
        spans = api.checked_spans(asked["spans"], assignment.task.post, assignment.member.project, "correction")
        revision = asked.get("revision", assignment.shown.get("revision", -1))
        correction = Correction(spans=dump_spans(spans), reason=asked["reason"], revision=revision)
    return Judgement(
        toponym=toponym_for(assignment, given["toponym"]) if given.get("toponym") else None,
        confidence=None if correction else given["confidence"],
        keyword=given["keyword"],
        comment=given["comment"],
        features=given["features"],
        correction=correction,
    )


def _wanted_stages(request: Request) -> list[str]:
    """Later phases first: they finish mentions that others have started."""
    wanted = request.query_params.get("phase")
    stages = [stage for stage, phase in reversed(PHASES.items()) if wanted in (None, str(phase))]
    if not stages:
        raise ValidationError({"phase": ["Give 1, 2 or 3."]})
    return stages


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
