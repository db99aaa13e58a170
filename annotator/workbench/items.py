"""An item as the endpoints give it, and what else they share."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.posts.models import Post
from annotator.projects.models import Member, Project
from annotator.projects.validation import validated
from annotator.workbench.access import own_assignment
from annotator.workbench.leasing import next_assignment
from annotator.workbench.serializers import REASON_HEADER, SkipSerializer
from annotator.workflow import answers, leases
from annotator.workflow.answers import Details
from annotator.workflow.models import Assignment, Reason
from annotator.workflow.offers import NoWork
from modelserver.text.spans import Span, check_spans, load_spans
from modelserver.text.tokens import characters, tokenize

State = Assignment.State
# Gives the fields that are particular to a stage.
Presenter = Callable[[Assignment], dict[str, Any]]

STATE_NAMES: dict[str, str] = {State.LEASED: "open", State.SUBMITTED: "answered", State.SKIPPED: "skipped"}


def post_json(post: Post) -> dict[str, Any]:
    text = post.masked
    unbreakable: list[int] = []
    for start, end in characters(text):
        unbreakable.extend(range(start + 1, end))
    return {
        "external_id": post.external_id,
        "text": text,
        "tokens": tokenize(text),
        "unbreakable": unbreakable,
        "lang": post.lang,
        "event": post.event.name,
    }


def item_json(assignment: Assignment, member: Member, present: Presenter) -> dict[str, Any]:
    task = assignment.task
    common = {
        "id": assignment.pk,
        "version": assignment.version,
        "guidelines": member.project.guidelines_version,
        "post": post_json(task.post),
        "aided": not task.unaided,
        "pilot": task.reason == Reason.PILOT,
        "state": STATE_NAMES[assignment.state],
        "can_change": may_answer(assignment, member),
        "answer": assignment.answer,
    }
    return common | present(assignment)


def may_answer(assignment: Assignment, member: Member) -> bool:
    if member.paused:
        return False
    if assignment.state == State.SUBMITTED:
        return answers.can_change(assignment)
    return assignment.state == State.LEASED or assignment.task.is_open


def checked_spans(items: list[dict[str, Any]], post: Post, project: Project, field: str = "spans") -> list[Span]:
    """A span of a type that has been merged takes the remaining type."""
    spans = [span._replace(type=project.current_type(span.type)) for span in load_spans(items)]
    try:
        check_spans(spans, post.masked, project.types_by_code if spans else ())
    except ValueError as error:
        raise serializers.ValidationError({field: [str(error)]}) from error
    return spans


def switch(request: Request, name: str) -> bool:
    """A query parameter that is 0 or 1."""
    value = request.query_params.get(name, "0")
    if value not in ("0", "1"):
        raise serializers.ValidationError({name: ["Give 0 or 1."]})
    return value == "1"


def offer(member: Member, stages: Sequence[str], present: Presenter, ahead: bool = False) -> Response:
    """Lease the member's next item, and reply with it."""
    try:
        assignment = next_assignment(member, stages, ahead)
    except NoWork as why:
        return Response(status=204, headers={REASON_HEADER: quote(str(why), safe=" ,.")})
    return Response(item_json(assignment, member, present))


def own_item(assignment: Assignment, present: Presenter) -> Response:
    """Reply with an item that the person holds, has answered or has skipped."""
    if assignment.state not in STATE_NAMES:
        raise Http404
    return Response(item_json(assignment, assignment.member, present))


def details_of(assignment: Assignment, given: dict[str, Any]) -> Details:
    """The fields that every kind of answer has."""
    shown = None
    if "guidelines" in given:
        if given["guidelines"] > assignment.member.project.guidelines_version:
            raise serializers.ValidationError({"guidelines": ["The guidelines have no such version."]})
        shown = assignment.shown | {"guidelines": given["guidelines"]}
    return Details(seconds=given.get("seconds"), version=given.get("version"), shown=shown)


def stored_json(stored: Assignment) -> dict[str, Any]:
    return {"id": stored.pk, "version": stored.version, "guidelines": stored.member.project.guidelines_version}


def stale_reply(error: answers.StaleAnswer) -> Response:
    return Response({"detail": str(error), "code": "stale", "version": error.assignment.version}, status=409)


@extend_schema(summary="Skip an item; it goes to someone else", request=SkipSerializer, responses={204: None})
@api_view(["POST"])
def skip(request: Request, pk: int, stages: Sequence[str]) -> Response:
    assignment = own_assignment(request, pk, stages)
    reason = validated(SkipSerializer, request).get("reason", "")
    leases.skip(assignment.task, assignment.member, reason)
    return Response(status=204)
