"""The page and the endpoint that delete posts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.importing import serializers
from annotator.importing.import_report import removal_in_words
from annotator.learning.registry import versions_that_learned_from
from annotator.operations import removal
from annotator.projects.access import log, member_of, project_page
from annotator.projects.models import Member, Role
from annotator.projects.validation import validated
from annotator.releases.services import versions_holding

POSTS_SHOWN = 20


class DeleteForm(forms.Form):
    handle = forms.CharField(
        label="A person’s handle",
        required=False,
        max_length=300,
        help_text="Finds the posts that name or retweet it. Authors are not stored, so give their own posts by id.",
    )
    ids = forms.CharField(
        label="Posts’ ids",
        required=False,
        max_length=500_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line.",
    )


@project_page(Role.ADMIN)
def delete_posts(request: HttpRequest, member: Member) -> HttpResponse:
    """Shows what would be deleted, and deletes it when asked again.

    The search is a POST too, so that no handle reaches a log by way of the URL.
    """
    project = member.project
    form = DeleteForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            posts = removal.find_posts(project, form.cleaned_data["ids"].split(), form.cleaned_data["handle"])
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if request.POST.get("action") == "delete":
                return _delete(request, member, posts)
            context |= {
                "count": len(posts),
                "posts": project.posts.filter(pk__in=list(posts)[:POSTS_SHOWN]),
                "releases": versions_holding(project, set(posts.values())),
                "learners": versions_that_learned_from(project, posts),
            }
    return render(request, "operations/delete_posts.html", context)


@require_POST
@project_page(Role.ADMIN)
def delete_post(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    post = get_object_or_404(member.project.posts, pk=pk)
    return _delete(request, member, {post.pk: post.external_id})


def _delete(request: HttpRequest, member: Member, posts: dict[int, str]) -> HttpResponse:
    result = removal.delete_posts(member.project, posts)
    message = removal_in_words(result)
    log(member, message)
    level = messages.WARNING if result["releases"] else messages.INFO
    messages.add_message(request, level, message)
    return redirect("delete_posts", member.project.slug)


@extend_schema(
    summary="Delete posts for good, with the work done on them",
    request=serializers.DeletionSerializer,
    responses=serializers.DeletedSerializer,
    tags=["import"],
)
@api_view(["POST"])
def delete_by_api(request: Request, slug: str) -> Response:
    member = member_of(request, slug, Role.ADMIN)
    posts = removal.find_posts(member.project, **validated(serializers.DeletionSerializer, request))
    result = removal.delete_posts(member.project, posts)
    log(member, removal_in_words(result))
    return Response(result)
