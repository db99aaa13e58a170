"""The endpoints for linking."""

from typing import Any, cast

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.gazetteer.search import lookup
from annotator.projects.access import member_of
from annotator.projects.validation import validated
from annotator.workbench import items, linking_serializers, post_context
from annotator.workbench.access import own_assignment
from annotator.workbench.linking_item import present
from annotator.workbench.serializers import AHEAD, NEXT, NO_WORK, TOO_LATE
from annotator.workbench.submitting import submit_judgement
from annotator.workflow.answers import StaleAnswer
from annotator.workflow.judgements import Group
from annotator.workflow.models import Assignment
from annotator.workflow.phases import Correction, Judgement
from annotator.workflow.stages import PHASES
from annotator.workflow.visibility import visible_answers
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.spans import dump_spans

PHASE = OpenApiParameter("phase", int, enum=[1, 2, 3], description="Take the next mention only from this queue.")


@extend_schema(
    summary="Lease the next mention to link",
    tags=["linking"],
    parameters=[AHEAD, PHASE],
    request=None,
    responses={200: linking_serializers.LinkingSerializer, 204: NO_WORK},
)
@api_view(["POST"])
def next_to_link(request: Request, slug: str) -> Response:
    member = member_of(request, slug)
    return items.offer(member, _wanted_stages(request), present, ahead=items.switch(request, "ahead"))


@extend_schema(
    methods=["GET"],
    summary="A mention that you were given, with your judgement",
    responses=linking_serializers.LinkingSerializer,
)
@extend_schema(
    methods=["PUT"],
    summary="Submit or change your judgement",
    parameters=[NEXT, PHASE],
    request=linking_serializers.JudgementSerializer,
    responses={200: linking_serializers.JudgedSerializer, 409: TOO_LATE},
)
@api_view(["GET", "PUT"])
def linking_item(request: Request, pk: int) -> Response:
    assignment = own_assignment(request, pk, list(PHASES))
    if request.method == "PUT":
        return _submit_judgement(request, assignment)
    return items.own_item(assignment, present)


def _submit_judgement(request: Request, assignment: Assignment) -> Response:
    wants_next = items.switch(request, "next")
    stages = _wanted_stages(request)
    given = validated(linking_serializers.JudgementSerializer, request)
    judgement = _judgement(assignment, given)
    group = Group(given["also"], given.get("also_before")) if "also" in given else None
    try:
        judged = submit_judgement(assignment, judgement, items.details_of(assignment, given), group)
    except StaleAnswer as error:
        return items.stale_reply(error)
    reply = items.stored_json(judged.stored.assignment)
    reply["also"] = sorted(namesake.assignment.task.mention_id or 0 for namesake in judged.namesakes)
    reply["left_out"] = judged.left_out
    reply["kept"] = judged.kept
    if wants_next:
        reply["next"] = items.offer(assignment.member, stages, present).data
    return Response(reply)


def _judgement(assignment: Assignment, given: dict[str, Any]) -> Judgement:
    correction = None
    if asked := given.get("correction"):
        spans = items.checked_spans(asked["spans"], assignment.task.post, assignment.member.project, "correction")
        revision = asked.get("revision", assignment.shown.get("revision", -1))
        correction = Correction(spans=dump_spans(spans), reason=asked["reason"], revision=revision)
    return Judgement(
        toponym=_chosen_toponym(assignment, given["toponym"]) if given.get("toponym") else None,
        confidence=None if correction else given["confidence"],
        keyword=given["keyword"],
        comment=given["comment"],
        features=given["features"],
        correction=correction,
    )


def _chosen_toponym(assignment: Assignment, toponym_id: str) -> Toponym:
    # Another person's pin is in no gazetteer of this member's, but they may choose it when deciding.
    earlier = [vote.answer for vote in visible_answers(assignment.member, deciding=assignment.task)]
    for answer in [assignment.answer, *earlier]:
        if answer and answer["toponym"] and answer["toponym"]["id"] == toponym_id:
            return cast(Toponym, answer["toponym"])
    if toponym := lookup(assignment.member.project, toponym_id, assignment.member):
        return toponym
    raise ValidationError(
        {"toponym": [f"No gazetteer has {toponym_id!r}. Take an id from the candidates or a search."]}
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
    responses=linking_serializers.RelatedPostSerializer(many=True),
)
@api_view(["GET"])
def related_posts(request: Request, pk: int) -> Response:
    post = own_assignment(request, pk, list(PHASES)).task.post
    hashtag = request.query_params.get("hashtag")
    if hashtag and hashtag not in post_context.hashtags(post):
        raise ValidationError({"hashtag": ["The post has no such hashtag."]})
    related = post_context.with_hashtag(post, hashtag) if hashtag else post_context.thread(post)
    return Response([{"text": other.masked, "lang": other.lang} for other in related])
