from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import member_of
from annotator.projects.models import Role
from annotator.projects.validation import BoundedList, validated
from annotator.releases.models import Release
from annotator.releases.options import SCHEMES
from annotator.releases.services import request_release
from annotator.releases.views import send

MOST_EVENTS = 1000


class NewReleaseSerializer(serializers.Serializer):
    version = serializers.CharField()
    split = serializers.ChoiceField(list(SCHEMES), required=False)
    shares = BoundedList(
        child=serializers.IntegerField(),
        max_length=3,
        required=False,
        help_text="Train, dev and test. Default: [64, 16, 20].",
    )
    dev_events = BoundedList(child=serializers.CharField(max_length=200), max_length=MOST_EVENTS, required=False)
    test_events = BoundedList(child=serializers.CharField(max_length=200), max_length=MOST_EVENTS, required=False)
    annotations = serializers.BooleanField(required=False, help_text="Add each person's answers, under pseudonyms.")
    licence = serializers.CharField(required=False)
    authors = serializers.CharField(required=False, allow_blank=True)
    notes = serializers.CharField(required=False, allow_blank=True)


class ReleaseSerializer(serializers.ModelSerializer):
    class Meta:
        model = Release
        fields = ["version", "created_at", "options", "about", "changes", "files"]


@extend_schema(
    methods=["GET"],
    summary="The project's releases, newest first",
    operation_id="releases_list",
    tags=["releases"],
    responses=ReleaseSerializer(many=True),
)
@extend_schema(
    methods=["POST"],
    summary="Make a release",
    tags=["releases"],
    request=NewReleaseSerializer,
    responses={
        202: OpenApiResponse(JobSerializer, "The job that makes it."),
        200: OpenApiResponse(ReleaseSerializer, "The version was already released, and is unchanged."),
        409: OpenApiResponse(description="The version was already released with other options."),
    },
)
@api_view(["GET", "POST"])
def releases(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    if request.method != "POST":
        return Response(ReleaseSerializer(member.project.releases.all(), many=True).data)
    given = validated(NewReleaseSerializer, request)
    outcome = request_release(member, given.pop("version"), given)
    if isinstance(outcome, Job):
        return Response(JobSerializer(outcome).data, status=202)
    return Response(ReleaseSerializer(outcome).data)


@extend_schema(summary="A release's counts, changes and checksums", tags=["releases"], responses=ReleaseSerializer)
@api_view(["GET"])
def release(request: Request, slug: str, version: str) -> Response:
    project = member_of(request, slug, Role.ADMIN).project
    return Response(ReleaseSerializer(get_object_or_404(project.releases, version=version)).data)


class Download(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple:
        """Only errors are JSON, so a client that accepts nothing but a zip is not refused."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        summary="An edition, full or ids-only, as a zip",
        tags=["releases"],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, version: str, edition: str) -> HttpResponseBase:
        member = member_of(request, slug, Role.ADMIN)
        return send(member, get_object_or_404(member.project.releases, version=version), edition)
