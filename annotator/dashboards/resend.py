"""Sending every post that a search finds round again."""

import contextlib
from typing import Any

from django.core.exceptions import ValidationError

from annotator.dashboards import search
from annotator.dashboards.batches import windows
from annotator.dashboards.forms import PostFilter
from annotator.dashboards.snapshots import outdate
from annotator.jobs.models import Job
from annotator.labeling.services import reopen_post
from annotator.linking.services import reopen_link
from annotator.posts.models import Post
from annotator.projects.errors import Conflict
from annotator.slicing import slices

WHERE = {
    "review": "the posts, to a meta-annotator’s review",
    "label": "the posts, to a new round of labelling",
    "link2": "their matching mentions, to a meta-annotator (phase 2)",
    "link1": "their matching mentions, to a new round of linking",
}


def resend(job: Job) -> dict[str, Any]:
    """Only what was decided before the job was asked for is sent, so a second run sends nothing twice."""
    project, to, sent = job.project, job.args["to"], 0
    viewer, form = project.members.get(pk=job.args["viewer"]), PostFilter(project, job.args["filters"])
    if not form.is_valid():
        raise ValidationError("The search is no longer valid: an event or type that it names has gone.")
    filters = form.cleaned_data
    for posts in windows(search.scope(viewer, filters)):
        for ids in slices(list(search.matching(viewer, filters, posts.filter(search.DECIDED)))):
            items: Any
            if to in ("review", "label"):
                items = Post.objects.filter(pk__in=ids, decided_at__lt=job.created_at)
            else:
                mentions = search.matching_mentions(filters).filter(post__in=ids)
                items = mentions.filter(links__retired_at=None, links__created_at__lt=job.created_at)
            for item in items:
                with contextlib.suppress(Conflict):  # Someone else has just reopened it.
                    (reopen_link if to.startswith("link") else reopen_post)(item, from_start=to in ("label", "link1"))
                    sent += 1
            job.report(0, 0, f"{sent:,} sent round again")
    outdate(project)
    return {"sent": sent}
