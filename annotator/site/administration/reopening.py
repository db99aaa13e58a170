"""Sending work round again: one item, all that a search finds, or what everyone skipped."""

import contextlib
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.translation import override
from django.views.decorators.http import require_POST

from annotator.jobs.models import Job
from annotator.posts.models import Post
from annotator.posts.windows import windows
from annotator.projects.access import log, project_page
from annotator.projects.errors import Conflict, in_words
from annotator.projects.models import Member, Role
from annotator.reports import post_search
from annotator.reports.forms import RESEND_CHOICES, PostFilter
from annotator.reports.snapshots import outdate
from annotator.site.administration.running import now_or_later
from annotator.workflow.reopening import reopen_link, reopen_post
from annotator.workflow.stages import PHASES, STAGES
from annotator.workflow.stranded import offer_skipped_again
from modelserver.slicing import slices


@require_POST
@project_page(Role.META, Role.ADMIN)
def reopen(request: HttpRequest, member: Member, pk: int, mention: int | None = None) -> HttpResponse:
    post = get_object_or_404(member.project.posts, pk=pk)
    from_start = "from_start" in request.POST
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


@require_POST
@project_page(Role.META, Role.ADMIN)
def send_again(request: HttpRequest, member: Member) -> HttpResponse:
    form = PostFilter(member.project, request.GET)
    stage = request.POST.get("to", "")
    back_to_search = redirect(f"{reverse('posts', args=[member.project.slug])}?{request.GET.urlencode()}")
    if not form.is_valid() or stage not in RESEND_CHOICES or not request.POST.get("sure"):
        messages.error(request, "Nothing was sent. Choose where to, and tick the box.")
        return back_to_search

    filters = {name: str(value) for name, value in form.cleaned_data.items() if value and name != "after"}
    # The words searched for may be a post's text, which the log never holds.
    log(member, f"Sent round again {RESEND_CHOICES[stage]}; chosen by {', '.join(filters) or 'no filter'}")
    try:
        result = now_or_later("resend", run_resend, member, {"viewer": member.pk, "filters": filters, "to": stage})
    except ValidationError as error:
        messages.error(request, in_words(error))
        return back_to_search
    if result is None:
        messages.success(request, "A worker will send them round again, and Activity will say how many there were.")
    else:
        unit = "mention" if stage in PHASES else "post"
        messages.success(request, f"Sent {result['sent']:,} {unit}{pluralize(result['sent'])} round again.")
    return back_to_search


@require_POST
@project_page(Role.META, Role.ADMIN)
def offer_again(request: HttpRequest, member: Member) -> HttpResponse:
    count = offer_skipped_again(member.project)
    outdate(member.project)
    done = f"Offered {count:,} skipped item{pluralize(count)} again"
    log(member, done)
    messages.success(request, f"{done}.")
    return redirect("progress", member.project.slug)


def run_resend(job: Job) -> dict[str, Any]:
    project = job.project
    viewer = project.members.get(pk=job.args["viewer"])
    form = PostFilter(project, job.args["filters"])
    if not form.is_valid():
        raise ValidationError("The search is no longer valid: an event or type that it names has gone.")
    filters = form.cleaned_data

    sent = 0
    for posts in windows(post_search.scope(viewer, filters)):
        found = list(post_search.matching(viewer, filters, posts.filter(post_search.DECIDED)))
        for post_ids in slices(found):
            # Only what was decided before the job was asked for is sent, so a second run sends nothing twice.
            sent += _resend(post_ids, filters, job.args["to"], job.created_at)
            job.report(0, 0, f"{sent:,} sent round again")
    outdate(project)
    log(viewer, f"{sent:,} item{pluralize(sent)} went round again")
    return {"sent": sent}


def _resend(post_ids: list[int], filters: post_search.Filters, stage: str, decided_by: datetime) -> int:
    from_start = STAGES[stage].blind
    sent = 0
    if stage in PHASES:
        mentions = post_search.matching_mentions(filters).filter(post__in=post_ids)
        for mention in mentions.filter(links__retired_at=None, links__created_at__lt=decided_by):
            # Someone else may have just reopened it.
            with contextlib.suppress(Conflict):
                reopen_link(mention, from_start)
                sent += 1
    else:
        for post in Post.objects.filter(pk__in=post_ids, decided_at__lt=decided_by):
            with contextlib.suppress(Conflict):
                reopen_post(post, from_start)
                sent += 1
    return sent
