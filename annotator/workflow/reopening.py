"""Sending a decided item round again."""

from datetime import datetime

from django.db import transaction

from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.workflow.items import read_item
from annotator.workflow.links import current_links, retire
from annotator.workflow.mentions import undecide_post
from annotator.workflow.models import Reason, Task
from annotator.workflow.stages import Stage
from annotator.workflow.transitions import start_again
from modelserver.progress import Progress

BATCH_SIZE = 200


@transaction.atomic
def reopen_post(post: Post, from_start: bool = False) -> Task:
    """Send a decided post to review, or with `from_start` to a new round of annotators."""
    locked = lock_posts([post.pk])
    if not locked or not locked[0].decided_at:
        raise Conflict("This post is not decided, so there is nothing to reopen.")
    item = read_item(locked[0])
    undecide_post(item.post)
    stage = Stage.LABEL if from_start else Stage.REVIEW
    return start_again(item, stage, Reason.REOPENED, new_round=from_start)


@transaction.atomic
def reopen_link(mention: Mention, from_start: bool = False) -> Task:
    """Send a decided mention to phase 2, or with `from_start` to a new round of phase 1."""
    locked = lock_posts([mention.post_id])
    if not locked or not retire(mention.links.all()):
        raise Conflict("This mention is not decided, so there is nothing to reopen.")
    item = read_item(locked[0], mention.pk)
    stage = Stage.LINK1 if from_start else Stage.LINK2
    return start_again(item, stage, Reason.REOPENED, new_round=from_start)


def reopen_unresolvable(project: Project, decided_by: datetime, progress: Progress) -> int:
    """Send the mentions that had been found unresolvable by then to a new round. Returns how many."""
    links = current_links(project).filter(toponym_id="", created_at__lte=decided_by)
    total = links.count()
    done = 0
    while batch := list(links.select_related("mention")[:BATCH_SIZE]):
        for link in batch:
            with transaction.atomic():
                lock_posts([link.mention.post_id])
                if links.filter(pk=link.pk).exists():
                    reopen_link(link.mention, from_start=True)
                    done += 1
        progress(done, total, "Sending mentions round again")
    return done
