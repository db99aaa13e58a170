"""Storing, retiring and reopening a mention's link."""

from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.assignments.models import PHASES, Reason, Stage, Task
from annotator.assignments.queue import open_again
from annotator.gazetteer.search import adopt, lookup
from annotator.linking.models import Link
from annotator.linking.phases import CONTEXTS, HELPED, Judgement
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Mention
from annotator.projects.errors import Conflict
from modelserver.places import Toponym, same_place

# Sent inside the transaction, with `task` and its new `link`.
link_made = Signal()


def set_link(task: Task, links: list[Link], toponym: Toponym | None, judgements: list[Judgement]) -> None:
    """Link the task's mention. `links` are those that it has had, oldest first.

    Where the same judgements decide it again, the last link stands, with its date and any check question on it.
    """
    if toponym and toponym["id"].startswith("pin:"):
        # A judgement still names a pin that an admin has since replaced by an OpenStreetMap object.
        toponym = lookup(task.project, toponym["id"]) or toponym
    link = _new_link(task, toponym, judgements)
    last = links[-1] if links else None
    if last and _say_the_same(last, link):
        if last.retired_at:
            last.retired_at = None
            last.save(update_fields=["retired_at"])
        return

    if last and last.retired_at is None:
        retire(Link.objects.filter(pk=last.pk))
    link.save()
    if toponym:
        adopt(task.project, [toponym])
    link_made.send(Link, task=task, link=link)


def retire(links: QuerySet[Link]) -> int:
    return links.filter(retired_at=None).update(retired_at=timezone.now())


@transaction.atomic
def reopen_link(mention: Mention, from_start: bool = False) -> Task:
    """Send a decided mention to phase 2, or with `from_start` to a new round of phase 1."""
    post = lock_posts([mention.post_id]).first()
    if post is None or not retire(mention.links.all()):
        raise Conflict("This mention is not decided, so there is nothing to reopen.")
    stage = Stage.LINK1 if from_start else Stage.LINK2
    return open_again(post.project, stage, post, mention, Reason.REOPENED, new_round=from_start)


def _new_link(task: Task, toponym: Toponym | None, judgements: list[Judgement]) -> Link:
    features = {}
    for context in CONTEXTS:
        said = [judgement["features"][context] for judgement in judgements if context in judgement["features"]]
        if said:
            # A context helped if it helped either annotator.
            features[context] = min(said, key=HELPED.index)
    keywords = [judgement["keyword"] for judgement in judgements if judgement["keyword"]]
    return Link(
        mention=cast(Mention, task.mention),
        toponym=toponym,
        toponym_id=toponym["id"] if toponym else "",
        phase=PHASES[task.stage],
        confidence=min(judgement["confidence"] or 1 for judgement in judgements),
        keyword=keywords[0] if keywords else "",
        features=features,
    )


def _say_the_same(old: Link, new: Link) -> bool:
    if old.toponym and new.toponym:
        is_same_place = same_place(old.toponym, new.toponym)
    else:
        is_same_place = old.toponym == new.toponym
    details = ("phase", "confidence", "keyword", "features")
    return is_same_place and all(getattr(old, name) == getattr(new, name) for name in details)
