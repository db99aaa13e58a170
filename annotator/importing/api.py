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

MAX_NOTES = 10_000


def _report_response(import_: Import, status: int = 200) -> Response:
    job = JobSerializer(import_.job).data if import_.job else None
    return Response(report(import_, MAX_NOTES) | {"job": job}, status)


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
    fields = validated(serializers.PostsSerializer, request)
    result = import_rows(member.project, fields.pop("posts"), by=member, **fields)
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
    fields = validated(serializers.FilesSerializer, request)
    files = fields.pop("files")
    options = Options(**fields)
    options.check(member.project)
    import_ = uploads.save_draft(member, files)
    uploads.start(import_, options, member)
    return _report_response(import_, 202)


@extend_schema(
    summary="An import's progress and report",
    description=f"Lists the first {MAX_NOTES:,} notes of each kind.",
    responses=serializers.ReportSerializer,
    tags=["import"],
)
@api_view(["GET"])
def import_report(request: Request, slug: str, pk: int) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    import_ = get_object_or_404(member.project.imports.select_related("job"), number=pk)
    return _report_response(import_)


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
    import_ = get_object_or_404(member.project.imports, number=pk)
    fields = validated(serializers.UndoSerializer, request)
    uploads.start_undo(import_, fields["force"], member)
    return Response(JobSerializer(import_.job).data, 202)
