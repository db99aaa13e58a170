from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.learning.registry import versions_that_learned_from
from annotator.posts.models import Post
from annotator.projects.access import project_page
from annotator.projects.models import Member, Role
from annotator.reports import post_history, post_search
from annotator.reports.forms import RESEND_CHOICES, PostFilter


@project_page(Role.META, Role.ADMIN)
def browse(request: HttpRequest, member: Member) -> HttpResponse:
    form = PostFilter(member.project, request.GET)
    context: dict[str, Any] = {"form": form, "where": RESEND_CHOICES}
    if form.is_valid():
        ids, after = post_search.page(member, form.cleaned_data)
        context |= {
            "rows": post_history.search_results(Post.objects.filter(pk__in=ids)),
            "after": after,
            "page_size": post_search.PAGE,
            "filters": form.cleaned_data,
            "filtered": any(value for name, value in form.cleaned_data.items() if name != "after"),
        }
    return render(request, "reports/posts.html", context, status=200 if form.is_valid() else 400)


@project_page(Role.META, Role.ADMIN)
def post(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    post = get_object_or_404(member.project.posts.select_related("event"), pk=pk)
    context = {"post": post, **post_history.history(member, post)}
    if member.has_role(Role.ADMIN):
        context["learners"] = versions_that_learned_from(member.project, [post.pk])
    return render(request, "reports/post.html", context)
