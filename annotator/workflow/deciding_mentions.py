"""Deciding a mention from its judgements. As with posts, the result depends only on the answers that count now."""

from typing import Any, cast

from django.dispatch import receiver

from annotator.assignments.models import PHASES, Reason, Stage, Task, TaskState
from annotator.assignments.queue import close, new_task, open_again
from annotator.linking.models import Link
from annotator.linking.phases import Corrected, Judgement, Linked, PassedOn, outcome
from annotator.linking.services import retire, set_link
from annotator.posts.mentions import mentions_set, set_mentions
from annotator.posts.models import Mention, Post
from annotator.workflow import transitions
from annotator.workflow.history import current_tasks, last_answered, votes_on, was_stranded
from modelserver.spans import Span, load_spans


def settle_mention(post: Post, mention_id: int) -> None:
    """Bring a mention's tasks and link in line with its answers. The caller holds the post's lock."""
    tasks = current_tasks(post, mention_id)
    mention = cast(Mention, tasks[0].mention) if tasks else Mention.objects.get(pk=mention_id)
    links = list(mention.links.order_by("pk"))
    if mention.retired_at or has_gold_link(links):
        return
    if not tasks:
        new_task(post.project, Stage.LINK1, post, mention).save()
        return

    task = last_answered(tasks)
    judgements = [cast(Judgement, vote.answer) for vote in votes_on(task)]
    if len(judgements) < task.slots:
        _unlink(links)
        if was_stranded(task, tasks):
            transitions.pass_on(task, tasks, Reason.STRANDED)
        else:
            transitions.wait_at(task, tasks)
        return

    match outcome(PHASES[task.stage], judgements, post.revision):
        case Linked(toponym):
            transitions.end_at(task, tasks)
            set_link(task, links, toponym, judgements)
        case Corrected(spans):
            _unlink(links)
            transitions.end_at(task, tasks)
            _correct(task, mention, load_spans(spans))
        case PassedOn(reason):
            _unlink(links)
            transitions.pass_on(task, tasks, reason)


def has_gold_link(links: list[Link]) -> bool:
    return any(link.phase == Link.IMPORTED and link.retired_at is None for link in links)


@receiver(mentions_set)
def _follow(post: Post, added: list[Mention], retired: list[Mention], restored: list[Mention], **_: Any) -> None:
    if retired:
        close(Task.objects.filter(mention__in=retired), TaskState.WITHDRAWN)
        Link.objects.current().filter(mention__in=retired).update(retired_at=retired[0].retired_at)
    for mention in restored:
        # An imported link has no answers from which it could be worked out again.
        gold = mention.links.filter(phase=Link.IMPORTED, retired_at=mention.retired_at)
        gold.update(retired_at=None)
        settle_mention(post, mention.pk)
    Task.objects.bulk_create(new_task(post.project, Stage.LINK1, post, mention) for mention in added)


def _unlink(links: list[Link]) -> None:
    current = [link.pk for link in links if link.retired_at is None]
    retire(Link.objects.filter(pk__in=current))


def _correct(task: Task, mention: Mention, spans: list[Span]) -> None:
    task.corrected = True
    task.save(update_fields=["corrected"])
    others = [other.span for other in task.post.mentions.current().exclude(pk=mention.pk)]
    set_mentions(task.post, [*others, *spans], Mention.CORRECTION)
    if mention.span in spans:
        # The correction only added a mention, and this one still needs its link.
        open_again(task.project, Stage.LINK1, task.post, mention, reason="", new_round=True)
