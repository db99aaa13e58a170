import math
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.posts.models import Suggestion
from annotator.projects.access import member_of, project_page
from annotator.projects.models import Member, Project, Role
from annotator.reports.agreement import agreement_for
from annotator.workflow.models import Assignment
from annotator.workflow.stages import Stage

PAIRS_SHOWN = 100
# The shades that a cell of the confusion matrix can have, besides blank.
HEAT_LEVELS = 3


class AgreementSerializer(serializers.Serializer):
    labeling = serializers.DictField(help_text="`cohen_kappa`, `pairwise_f1` and more, as the command prints them.")
    linking = serializers.DictField(help_text="`cohen_kappa`, `toponym_agreement` and more.")
    as_of = serializers.DateTimeField(allow_null=True, help_text="When a job worked them out, in a large project.")


@extend_schema(
    summary="How far the annotators agree",
    tags=["dashboards"],
    responses={200: AgreementSerializer, 202: OpenApiResponse(description="A job is working the figures out.")},
)
@api_view(["GET"])
def api(request: Request, slug: str) -> Response:
    state = agreement_for(member_of(request, slug, Role.META, Role.ADMIN))
    if state.figures is None:
        waiting = "The figures are being worked out. Ask again soon."
        if state.no_worker:
            waiting = "No worker is running."
        return Response({"detail": state.failure or waiting}, status=202, headers={"Retry-After": "5"})
    return Response({**state.figures, "as_of": state.as_of})


@project_page(Role.META, Role.ADMIN)
def page(request: HttpRequest, member: Member) -> HttpResponse:
    state = agreement_for(member)
    context: dict[str, Any] = {"shown": state, **(state.figures or {})}
    if state.figures:
        context |= {
            "matrix": _confusion_matrix(member.project, state.figures["labeling"]["confusion"]),
            "label_measures": ["cohen_kappa", "pairwise_f1", "kappa_without_o", "krippendorff_alpha"],
            "link_measures": ["cohen_kappa", "toponym_agreement", "toponym_agreement_where_found"],
            "pairs_shown": f":{PAIRS_SHOWN}",
        }
        if not state.figures["labeling"]["posts"]:
            context |= _why_no_figures(member)
    return render(request, "reports/agreement.html", context)


def _why_no_figures(member: Member) -> dict[str, bool]:
    """Labels can be in the project and still give this member no figures."""
    project = member.project
    votes = Assignment.objects.votes().filter(member__project=project, task__stage=Stage.LABEL)
    others = Assignment.objects.votes().filter(task=OuterRef("task"), pk__gt=OuterRef("pk"))
    suggestions = Suggestion.objects.filter(post__project=project, source=Suggestion.IMPORTED)
    return {
        "only_open_posts": votes.filter(Exists(others)).exists(),
        "only_suggestions": project.imports.exists() and suggestions.exists(),
    }


def _confusion_matrix(project: Project, cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The lower triangle, as neither of two people comes first.

    The last row is for spans that one of them missed.
    """
    counts = {}
    for cell in cells:
        types = frozenset(code or "" for code in cell["types"])
        counts[types] = cell["count"]
    used = frozenset().union(*counts)
    codes = [code for code in project.types_by_code if code in used]
    if not codes:
        return []
    disagreements = [count for types, count in counts.items() if len(types) == 2]
    worst = max(disagreements, default=1)

    rows = []
    for row_number, row_type in enumerate([*codes, ""]):
        row: list[dict[str, Any] | None] = []
        for column_number, column_type in enumerate(codes):
            if column_number > row_number:
                row.append(None)
                continue
            count = counts.get(frozenset([row_type, column_type]), 0)
            heat = "same" if row_type == column_type else math.ceil(HEAT_LEVELS * count / worst)
            row.append({"type": column_type, "count": count, "heat": heat})
        rows.append({"type": row_type, "cells": row})
    return rows
