"""What the labelling, review and linking endpoints share."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any
from urllib.parse import quote

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignments import answers, leases
from annotator.assignments.models import BLIND_STAGES, ROLE_FOR, Assignment, Reason, Task
from annotator.assignments.validation import BoundedList
from annotator.assignments.validation import validated as validated
from annotator.posts.models import Post
from annotator.prepared import first, prepared
from annotator.projects.models import Member, Project
from modelserver.spans import Span, check_spans, load_spans
from modelserver.tokens import characters, tokenize

State = Assignment.State
# Gives the fields that are particular to a stage.
Presenter = Callable[[Assignment], dict[str, Any]]

MAX_SPANS = 5000
MAX_NUMBER = 2**31 - 1
STATE_NAMES: dict[str, str] = {State.LEASED: "open", State.SUBMITTED: "answered", State.SKIPPED: "skipped"}

REASON_HEADER = "No-Work-Reason"
AHEAD = OpenApiParameter("ahead", int, enum=[0, 1], description="1 leases the item after the current one.")
NEXT = OpenApiParameter("next", int, enum=[0, 1], description="1 also leases the next item, and gives it as `next`.")
NO_WORK = OpenApiResponse(description=f"No work. The `{REASON_HEADER}` header says why, percent-encoded.")
TOO_LATE = OpenApiResponse(
    description="Nothing was stored. The item has no free slot or has moved on, or, "
    'with `"code": "stale"`, your stored answer is not the `version` that you sent.'
)


class SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=-MAX_NUMBER, max_value=MAX_NUMBER)
    end = serializers.IntegerField(min_value=-MAX_NUMBER, max_value=MAX_NUMBER)
    type = serializers.CharField(max_length=100, help_text="A type's code.")


def span_list(**options: Any) -> BoundedList:
    return BoundedList(child=SpanSerializer(), max_length=MAX_SPANS, **options)


class PostSerializer(serializers.Serializer):
    external_id = serializers.CharField()
    text = serializers.CharField(help_text="With handles, e-mail addresses and phone numbers masked.")
    tokens = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    unbreakable = serializers.ListField(child=serializers.IntegerField(), help_text="Offsets inside one character.")
    lang = serializers.CharField()
    event = serializers.CharField()


class AnswerSerializer(serializers.Serializer):
    seconds = serializers.FloatField(required=False, min_value=0, help_text="How long the item was on screen.")
    version = serializers.IntegerField(
        required=False, min_value=0, help_text="The item's, as you got it. Without it, any stored answer is replaced."
    )
    guidelines = serializers.IntegerField(
        required=False, min_value=0, help_text="The version that the person had before them."
    )

    def validate_seconds(self, seconds: float) -> float:
        if not math.isfinite(seconds):
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class SkipSerializer(serializers.Serializer):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=500)


class VersionedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField(help_text="Of your answer: 0 before the first, and higher after each change.")
    guidelines = serializers.IntegerField(help_text="Their current version.")


class StoredSerializer(VersionedSerializer):
    next = serializers.DictField(
        required=False, allow_null=True, help_text="With `?next=1`: what `next/` would give, or null for no work."
    )


class OfferSerializer(VersionedSerializer):
    post = PostSerializer()
    aided = serializers.BooleanField(help_text="False where no model may help, as on a control post.")
    pilot = serializers.BooleanField(help_text="Whether the post is part of a pilot round.")
    state = serializers.CharField(help_text="`open`, `answered` or `skipped`.")
    can_change = serializers.BooleanField(help_text="Whether you can still give an answer, or change yours.")
    answer = serializers.DictField(allow_null=True, help_text="Your stored answer.")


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
        check_spans(spans, post.masked, project.types_by_code)
    except ValueError as error:
        raise serializers.ValidationError({field: [str(error)]}) from error
    return spans


def switch(request: Request, name: str) -> bool:
    """A query parameter that is 0 or 1."""
    value = request.query_params.get(name, "0")
    if value not in ("0", "1"):
        raise serializers.ValidationError({name: ["Give 0 or 1."]})
    return value == "1"


def offer(
    member: Member,
    stages: Sequence[str],
    present: Presenter,
    suggested: Callable[[Task], dict[str, Any]] = lambda task: {},
    ahead: bool = False,
) -> Response:
    """Lease the member's next item, and reply with it.

    What is suggested goes in `shown`: through `suggested`, which runs under the post's lock, or else by `present`.
    """
    guidelines = {"guidelines": member.project.guidelines_version}
    shown = cache(lambda task: guidelines | suggested(task))
    try:
        assignment = leases.next_assignment(member, stages, int(ahead), shown)
    except leases.NoWork as why:
        return Response(status=204, headers={REASON_HEADER: quote(str(why), safe=" ,.")})
    shown_before = assignment.shown
    if assignment.task.is_check:
        # What a check question suggests was settled when it was leased.
        assignment.shown = shown_before | guidelines
    else:
        assignment.shown = shown(assignment.task).copy()
    item = item_json(assignment, member, present)
    if assignment.shown != shown_before:
        with transaction.atomic():  # On SQLite, only a transaction has a place in the queue of writers.
            Assignment.objects.filter(pk=assignment.pk, answer__isnull=True).update(shown=assignment.shown)
    return Response(item)


def own_item(assignment: Assignment, present: Presenter) -> Response:
    """Reply with an item that the person holds, has answered or has skipped."""
    if assignment.state not in STATE_NAMES:
        raise Http404
    return Response(item_json(assignment, assignment.member, present))


def submit_options(assignment: Assignment, given: dict[str, Any]) -> dict[str, Any]:
    """The fields that every kind of answer has, as `answers.submit` takes them."""
    options = {"seconds": given.get("seconds"), "version": given.get("version")}
    if "guidelines" in given:
        if given["guidelines"] > assignment.member.project.guidelines_version:
            raise serializers.ValidationError({"guidelines": ["The guidelines have no such version."]})
        options["shown"] = assignment.shown | {"guidelines": given["guidelines"]}
    return options


def stored_json(stored: Assignment) -> dict[str, Any]:
    return {"id": stored.pk, "version": stored.version, "guidelines": stored.member.project.guidelines_version}


def stale_reply(error: answers.StaleAnswer) -> Response:
    return Response({"detail": str(error), "code": "stale", "version": error.assignment.version}, status=409)


def may_work_at(member: Member, stage: str) -> bool:
    """Meta-annotators and admins stand in at the later stages when nobody else is left."""
    return member.has_role(ROLE_FOR[stage]) or (member.oversees and stage not in BLIND_STAGES)


def own_assignment(request: HttpRequest | Request, pk: int, stages: Sequence[str]) -> Assignment:
    assignment = first(_own(pk=pk, user=request.user.pk or 0, stages=list(stages)))
    if assignment is None:
        raise Http404
    task = assignment.task
    if not may_work_at(assignment.member, task.stage):
        raise PermissionDenied(f"This needs the role {ROLE_FOR[task.stage]}.")
    task.project = task.post.project = assignment.member.project
    return assignment


@prepared
def _own(*, pk: int, user: int, stages: list[str]) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(pk=pk, member__user=user, member__removed=False, task__stage__in=stages)
    return own.select_related("member__project", "task__post__event", "task__mention")


@extend_schema(summary="Skip an item; it goes to someone else", request=SkipSerializer, responses={204: None})
@api_view(["POST"])
def skip(request: Request, pk: int, stages: Sequence[str]) -> Response:
    leases.skip(own_assignment(request, pk, stages), **validated(SkipSerializer, request))
    return Response(status=204)
