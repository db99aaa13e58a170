from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.gazetteer.serializers import ToponymSerializer
from annotator.learning.geoparsing import ProjectModels
from annotator.learning.likely_type import likeliest_type
from annotator.projects.access import member_of
from annotator.projects.models import Role
from annotator.projects.validation import validated
from modelserver.geoparser import Text


class MarkedSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=1000)
    event = serializers.CharField(default="", allow_blank=True)


class TypeSerializer(serializers.Serializer):
    type = serializers.CharField(help_text="A type's code.")


class ToGeoparseSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=10_000, trim_whitespace=False)
    event = serializers.CharField(default="", allow_blank=True, help_text="One of the project's, by name.")
    tweet_id = serializers.CharField(default="", allow_blank=True, help_text="Only given back.")


class FoundMentionSerializer(serializers.Serializer):
    text = serializers.CharField()
    type = serializers.CharField(help_text="A type's name.")
    start_offset = serializers.IntegerField()
    end_offset = serializers.IntegerField()
    toponym = ToponymSerializer(allow_null=True, help_text="Null where no candidate is likely.")
    candidates = ToponymSerializer(many=True)


class GeoparsedSerializer(serializers.Serializer):
    tweet_id = serializers.CharField()
    text = serializers.CharField(help_text="With handles, e-mail addresses and phone numbers masked.")
    event = serializers.CharField()
    location_mentions = FoundMentionSerializer(many=True)


@extend_schema(
    summary="The likeliest type of a name", tags=["models"], parameters=[MarkedSerializer], responses=TypeSerializer
)
@api_view(["GET"])
def likely_type(request: Request, slug: str) -> Response:
    project = member_of(request, slug).project
    given = MarkedSerializer(data=request.query_params)
    given.is_valid(raise_exception=True)
    return Response({"type": likeliest_type(project, **given.validated_data)})


@extend_schema(
    summary="Find and link the places in a text",
    description="Answers at once, from the quick learner and the ranker. The `geoparse` command adds the transformer.",
    tags=["models"],
    request=ToGeoparseSerializer,
    responses=GeoparsedSerializer,
)
@api_view(["POST"])
def geoparse(request: Request, slug: str) -> Response:
    # Not for annotators, who could get suggestions for a control post from it.
    project = member_of(request, slug, Role.META, Role.ADMIN).project
    given = validated(ToGeoparseSerializer, request)
    if given["event"] and given["event"] not in project.events.values_list("name", flat=True):
        raise serializers.ValidationError({"event": "The project has no event of this name."})
    text = Text(given["tweet_id"], given["text"], given["event"])
    [record] = ProjectModels(project, use_transformers=False).geoparse([text])
    return Response(record)
