from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.translation import override
from django.views.decorators.http import require_POST

from annotator.dashboards import history, search
from annotator.dashboards.batches import now_or_later
from annotator.dashboards.forms import PostFilter
from annotator.dashboards.resend import WHERE
from annotator.dashboards.snapshots import outdate
from annotator.labeling.services import reopen_post
from annotator.linking.services import reopen_link
from annotator.posts.models import Post
from annotator.projects.access import log, project_page
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Role


@project_page(Role.META, Role.ADMIN)
def browse(request: HttpRequest, member: Member) -> HttpResponse:
    form = PostFilter(member.project, request.GET)
    context: dict[str, Any] = {"form": form, "where": WHERE}
    if form.is_valid():
        ids, after = search.page(member, form.cleaned_data)
        context |= {
            "rows": history.listed(Post.objects.filter(pk__in=ids)),
            "after": after,
            "page_size": search.PAGE,
            "filters": form.cleaned_data,
            "filtered": any(value for name, value in form.cleaned_data.items() if name != "after"),
        }
    return render(request, "dashboards/posts.html", context, status=200 if form.is_valid() else 400)


@require_POST
@project_page(Role.META, Role.ADMIN)
def send_again(request: HttpRequest, member: Member) -> HttpResponse:
    form, to = PostFilter(member.project, request.GET), request.POST.get("to", "")
    if form.is_valid() and to in WHERE and request.POST.get("sure"):
        filters = {name: str(value) for name, value in form.cleaned_data.items() if value and name != "after"}
        # The words searched for may be a post's text, which the log never holds.
        log(member, f"Sent round again {WHERE[to]}; chosen by {', '.join(filters) or 'no filter'}")
        try:
            result = now_or_later("resend", member, {"viewer": member.pk, "filters": filters, "to": to})
        except ValidationError as error:
            messages.error(request, in_words(error))
        else:
            unit = "mention" if to.startswith("link") else "post"
            sent = result and f"Sent {result['sent']:,} {unit}{pluralize(result['sent'])} round again."
            messages.success(request, sent or "A worker will send them round again, which an admin sees in Activity.")
    else:
        messages.error(request, "Nothing was sent. Choose where to, and tick the box.")
    return redirect(f"{reverse('posts', args=[member.project.slug])}?{request.GET.urlencode()}")


@project_page(Role.META, Role.ADMIN)
def post(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    post = get_object_or_404(member.project.posts.select_related("event"), pk=pk)
    return render(request, "dashboards/post.html", {"post": post, **history.history(member, post)})


@require_POST
@project_page(Role.META, Role.ADMIN)
def reopen(request: HttpRequest, member: Member, pk: int, mention: int | None = None) -> HttpResponse:
    post, from_start = get_object_or_404(member.project.posts, pk=pk), "from_start" in request.POST
    try:
        if mention is None:
            task = reopen_post(post, from_start)
        else:
            task = reopen_link(get_object_or_404(post.mentions, pk=mention), from_start)
    except Conflict as error:
        messages.error(request, in_words(error))
    else:
        outdate(member.project)
        with override("en"):
            stage = task.get_stage_display().lower()
        log(member, f"Reopened {'a mention of ' if mention else ''}post {post.external_id} for {stage}")
        messages.success(request, f"Reopened for {stage}. The earlier answers are kept.")
    return redirect("post", member.project.slug, pk)
