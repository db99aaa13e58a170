from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.gazetteer import serializers
from annotator.gazetteer.pins import make_pin
from annotator.gazetteer.search import reverse, search
from annotator.projects.access import member_of


@extend_schema(
    summary="Search every gazetteer of the project",
    tags=["gazetteer"],
    parameters=[serializers.QuerySerializer],
    responses=serializers.ResultsSerializer,
)
@api_view(["GET"])
def search_places(request: Request, slug: str) -> Response:
    member = member_of(request, slug)
    asked = _valid(serializers.QuerySerializer(data=request.query_params))
    event = None
    if "event" in asked:
        event = member.project.events.filter(name=asked["event"]).first()
        if not event:
            raise ValidationError({"event": ["The project has no event of this name."]})
    found = search(member.project, asked["q"], event=event, member=member, online=asked["online"])
    return Response(serializers.ResultsSerializer(found).data)


@extend_schema(
    summary="What is at or near a point",
    tags=["gazetteer"],
    parameters=[serializers.PointSerializer],
    responses=serializers.ResultsSerializer,
)
@api_view(["GET"])
def places_near(request: Request, slug: str) -> Response:
    member = member_of(request, slug)
    point = _valid(serializers.PointSerializer(data=request.query_params))
    found = reverse(member.project, point["lat"], point["lon"], member=member, online=True)
    return Response(serializers.ResultsSerializer(found).data)


@extend_schema(
    summary="Pin a place that no gazetteer has",
    description="Nobody else can find it until a link uses it.",
    tags=["gazetteer"],
    request=serializers.PinSerializer,
    responses={201: serializers.ToponymSerializer},
)
@api_view(["POST"])
def add_pin(request: Request, slug: str) -> Response:
    member = member_of(request, slug)
    fields = _valid(serializers.PinSerializer(data=request.data))
    pin = make_pin(member, **fields)
    return Response(serializers.ToponymSerializer(pin).data, status=201)


def _valid(serializer: Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
