"""What the labelling, review and linking endpoints share."""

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

from annotator.assignments import leases
from annotator.assignments.models import BLIND_STAGES, ROLE_FOR, Assignment, Task
from annotator.posts.models import Post
from annotator.prepared import first, prepared
from annotator.projects.models import Member, Project
from modelserver.spans import Span, check_spans, load_spans
from modelserver.tokens import characters, tokenize

REASON_HEADER = "No-Work-Reason"
AHEAD = OpenApiParameter("ahead", int, enum=[0, 1], description="1 leases the item after the current one.")
NO_WORK = OpenApiResponse(description=f"No work. The `{REASON_HEADER}` header says why, percent-encoded.")
TOO_LATE = OpenApiResponse(description="The item has no free slot, or has moved on. Nothing was stored.")


class SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    type = serializers.CharField(help_text="A type's code.")


class PostSerializer(serializers.Serializer):
    external_id = serializers.CharField()
    text = serializers.CharField(help_text="With handles, e-mail addresses and phone numbers masked.")
    tokens = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    unbreakable = serializers.ListField(child=serializers.IntegerField(), help_text="Offsets inside one character.")
    lang = serializers.CharField()
    event = serializers.CharField()


class AnswerSerializer(serializers.Serializer):
    seconds = serializers.FloatField(required=False, min_value=0, help_text="How long the item was on screen.")


class SkipSerializer(serializers.Serializer):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=500)


class StoredSerializer(serializers.Serializer):
    id = serializers.IntegerField()


class OfferSerializer(StoredSerializer):
    post = PostSerializer()
    guidelines = serializers.IntegerField(help_text="Their current version.")
    aided = serializers.BooleanField(help_text="False where no model may help, as on a control post.")


def post_json(post: Post) -> dict[str, Any]:
    text = post.masked
    return {
        "external_id": post.external_id,
        "text": text,
        "tokens": tokenize(text),
        "unbreakable": [offset for start, end in characters(text) for offset in range(start + 1, end)],
        "lang": post.lang,
        "event": post.event.name,
    }


def validated(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def checked_spans(items: list[dict[str, Any]], post: Post, project: Project, field: str = "spans") -> list[Span]:
    spans = load_spans(items)
    try:
        check_spans(spans, post.masked, project.types_by_code)
    except ValueError as error:
        raise serializers.ValidationError({field: [str(error)]}) from error
    return spans


def offer(
    request: Request,
    member: Member,
    stages: Sequence[str],
    present: Callable[[Assignment], dict[str, Any]],
    suggested: Callable[[Task], dict[str, Any]] = lambda task: {},
) -> Response:
    """Answer a `next/` request. `present` adds the stage's own fields.

    What is suggested goes in `shown`: through `suggested`, which runs under the post's lock, or else by `present`.
    """
    version = member.project.guidelines_version
    shown = cache(lambda task: {"guidelines": version} | suggested(task))
    ahead = request.query_params.get("ahead", "0")
    if ahead not in ("0", "1"):
        raise serializers.ValidationError({"ahead": ["Give 0 or 1."]})
    try:
        assignment = leases.next_assignment(member, stages, int(ahead), shown)
    except leases.NoWork as why:
        return Response(status=204, headers={REASON_HEADER: quote(str(why), safe=" ,.")})
    task, before = assignment.task, assignment.shown
    # What a check question suggests was settled when it was leased.
    assignment.shown = before | {"guidelines": version} if task.is_check else shown(task).copy()
    reply = {"id": assignment.pk, "post": post_json(task.post), "guidelines": version, "aided": not task.unaided}
    reply |= present(assignment)
    if assignment.shown != before:
        with transaction.atomic():  # On SQLite, only a transaction has a place in the queue of writers.
            Assignment.objects.filter(pk=assignment.pk, answer__isnull=True).update(shown=assignment.shown)
    return Response(reply)


def own_assignment(request: HttpRequest | Request, pk: int, stages: Sequence[str]) -> Assignment:
    assignment = first(_own(pk=pk, user=request.user.pk or 0, stages=list(stages)))
    if assignment is None:
        raise Http404
    member, stage = assignment.member, assignment.task.stage
    if not member.has_role(ROLE_FOR[stage]) and (stage in BLIND_STAGES or not member.oversees):
        raise PermissionDenied(f"This needs the role {ROLE_FOR[stage]}.")
    return assignment


@prepared
def _own(*, pk: int, user: int, stages: list[str]) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(pk=pk, member__user=user, member__removed=False, task__stage__in=stages)
    return own.select_related("member__project", "task__post", "task__mention")


@extend_schema(summary="Skip an item; it goes to someone else", request=SkipSerializer, responses={204: None})
@api_view(["POST"])
def skip(request: Request, pk: int, stages: Sequence[str]) -> Response:
    leases.skip(own_assignment(request, pk, stages), **validated(SkipSerializer, request))
    return Response(status=204)
