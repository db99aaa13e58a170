"""Brings the guidelines and types of an open page up to date."""

from django.template.loader import render_to_string
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import member_of
from annotator.workbench.pages import types_json
from annotator.workbench.serializers import MAX_NUMBER

MAX_CHANGES = 10


class SinceSerializer(serializers.Serializer):
    since = serializers.IntegerField(
        default=0, min_value=0, max_value=MAX_NUMBER, help_text="The version that you have."
    )


class GuidelinesSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    changes = serializers.ListField(
        child=serializers.CharField(),
        help_text="The latest merges, renamings and redefinitions of types, oldest first.",
    )
    types = serializers.ListField(
        child=serializers.DictField(), help_text="`code`, `name`, `key`, `colour`, and the codes `merged` into it."
    )
    text_html = serializers.CharField()
    types_html = serializers.CharField(help_text="The workbench's buttons.")


@extend_schema(
    summary="The current guidelines and types, and what has changed",
    tags=["labeling"],
    parameters=[SinceSerializer],
    responses=GuidelinesSerializer,
)
@api_view(["GET"])
def current_guidelines(request: Request, slug: str) -> Response:
    project = member_of(request, slug).project
    asked = SinceSerializer(data=request.query_params)
    asked.is_valid(raise_exception=True)
    newer = project.guidelines.filter(version__gt=asked.validated_data["since"]).exclude(change="")
    latest_changes = list(newer.order_by("-version").values_list("change", flat=True)[:MAX_CHANGES])
    context = {"project": project, "guidelines": project.current_guidelines()}
    reply = {
        "version": project.guidelines_version,
        "changes": latest_changes[::-1],
        "types": types_json(project),
        "text_html": render_to_string("workbench/guidelines_text.html", context),
        "types_html": render_to_string("workbench/type_buttons.html", context),
    }
    return Response(reply)
