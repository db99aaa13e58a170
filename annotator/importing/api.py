from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.importing import serializers, uploads
from annotator.importing.import_report import report
from annotator.importing.options import Options
from annotator.importing.running import import_rows
from annotator.jobs.serializers import JobSerializer
from annotator.posts.models import Import
from annotator.projects.access import log, member_of
from annotator.projects.models import Role
from annotator.projects.validation import validated

MOST_NOTES = 10_000


def _report(batch: Import, status: int = 200) -> Response:
    return Response(report(batch, MOST_NOTES) | {"job": batch.job and JobSerializer(batch.job).data}, status)


@extend_schema(
    summary="Send posts, and get the report at once",
    description="Good posts are stored even when others are rejected. A note's `line` counts the posts from 1.",
    request=serializers.PostsSerializer,
    responses=serializers.ReportSerializer,
    tags=["import"],
)
@api_view(["POST"])
def send_posts(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    given = validated(serializers.PostsSerializer, request)
    result = import_rows(member.project, given.pop("posts"), by=member, **given)
    log(member, f"Sent posts as import {result['id']}")
    return Response(result | {"job": None})


@extend_schema(
    summary="Upload files, which a worker imports",
    request={"multipart/form-data": serializers.FilesSerializer},
    responses={202: serializers.ReportSerializer},
    tags=["import"],
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def send_files(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    given = validated(serializers.FilesSerializer, request)
    files, options = given.pop("files"), Options(**given)
    options.check(member.project)
    batch = uploads.keep(member, files)
    uploads.start(batch, options, member)
    return _report(batch, 202)


@extend_schema(
    summary="An import's progress and report",
    description=f"Lists the first {MOST_NOTES:,} notes of each kind.",
    responses=serializers.ReportSerializer,
    tags=["import"],
)
@api_view(["GET"])
def import_report(request: Request, slug: str, pk: int) -> Response:
    batches = member_of(request, slug, Role.ADMIN).project.imports
    return _report(get_object_or_404(batches.select_related("job"), number=pk))


@extend_schema(
    summary="Undo an import",
    description="The job's result counts the posts `deleted`, `unlabelled`, `kept`, and `handed_on` to a later import "
    "that brought them too. It also lists the `releases`.",
    request=serializers.UndoSerializer,
    responses={202: JobSerializer},
    tags=["import"],
)
@api_view(["POST"])
def undo_import(request: Request, slug: str, pk: int) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    batch = get_object_or_404(member.project.imports, number=pk)
    uploads.start_undo(batch, validated(serializers.UndoSerializer, request)["force"], member)
    return Response(JobSerializer(batch.job).data, 202)
