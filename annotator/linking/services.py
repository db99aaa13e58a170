"""Carrying out what `phases.outcome` rules, and keeping the link queues in step with the mentions."""

from typing import Any, cast

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from annotator.assignments.answers import Answer, decides
from annotator.assignments.models import PHASES, Reason, Stage, Task, TaskState
from annotator.assignments.queue import close, move_on, new_task, open_again
from annotator.gazetteer.search import adopt
from annotator.linking.models import Link
from annotator.linking.phases import CONTEXTS, HELPED, Corrected, Judgement, Linked, PassedOn, outcome
from annotator.posts.mentions import lock_posts, mentions_set, set_mentions
from annotator.posts.models import Mention, Post
from annotator.projects.errors import Conflict
from modelserver.places import Toponym
from modelserver.spans import Span, load_spans

# Sent inside the transaction, with `task` and its new `link`.
link_made = Signal()


@receiver(mentions_set)
def _follow_mentions(post: Post, added: list[Mention], retired: list[Mention], **_: Any) -> None:
    if retired:
        tasks = Task.objects.filter(mention__in=retired)
        close(tasks)
        tasks.filter(state=TaskState.DONE).update(state=TaskState.SEALED)
        retire(Link.objects.filter(mention__in=retired))
    Task.objects.bulk_create(new_task(post.project, Stage.LINK1, post, mention) for mention in added)


@decides(*PHASES)
def _by_phase(task: Task, answers: list[Answer]) -> None:
    mention, judgements = cast(Mention, task.mention), cast(list[Judgement], answers)
    retire(mention.links.all())
    match outcome(PHASES[task.stage], judgements, task.post.revision):
        case Linked(toponym):
            _link(task, toponym, judgements)
        case Corrected(spans):
            _correct(task, mention, load_spans(spans))
        case PassedOn(reason):
            move_on(task, reason)


def _link(task: Task, toponym: Toponym | None, judgements: list[Judgement]) -> None:
    said = {name: [j["features"][name] for j in judgements if name in j["features"]] for name in CONTEXTS}
    link = Link.objects.create(
        mention=cast(Mention, task.mention),
        toponym=toponym,
        toponym_id=toponym["id"] if toponym else "",
        phase=PHASES[task.stage],
        confidence=min(judgement["confidence"] or 1 for judgement in judgements),
        keyword=next((judgement["keyword"] for judgement in judgements if judgement["keyword"]), ""),
        # A context helped if it helped either annotator.
        features={name: min(values, key=HELPED.index) for name, values in said.items() if values},
    )
    if toponym:
        adopt(task.project, [toponym])
    link_made.send(Link, task=task, link=link)


def _correct(task: Task, mention: Mention, spans: list[Span]) -> None:
    others = [other.span for other in task.post.mentions.current().exclude(pk=mention.pk)]
    set_mentions(task.post, [*others, *spans], "correction")
    if mention.span in spans:  # It only added a mention, and this one still needs its link.
        open_again(task.project, Stage.LINK1, task.post, mention, reason="", new_round=True)


def retire(links: QuerySet[Link]) -> int:
    return links.filter(retired_at=None).update(retired_at=timezone.now())


@transaction.atomic
def reopen_link(mention: Mention, from_start: bool = False) -> Task:
    """Send a decided mention to phase 2, or with `from_start` to a new round of phase 1."""
    post = lock_posts([mention.post_id]).get()
    if not retire(mention.links.all()):
        raise Conflict("This mention is not decided, so there is nothing to reopen.")
    stage = Stage.LINK1 if from_start else Stage.LINK2
    return open_again(post.project, stage, post, mention, Reason.REOPENED, new_round=from_start)
