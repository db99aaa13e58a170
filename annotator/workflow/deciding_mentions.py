"""Deciding a mention from its judgements. As with posts, the result depends only on the answers that count now."""

from typing import cast

from annotator.posts.models import Mention
from annotator.workflow import transitions
from annotator.workflow.items import Item
from annotator.workflow.links import set_link, unlink
from annotator.workflow.mentions import all_mentions, current_spans, set_mentions
from annotator.workflow.models import Link, Reason, Task
from annotator.workflow.phases import Corrected, Judgement, Linked, PassedOn, outcome
from annotator.workflow.stages import PHASES, Stage
from modelserver.text.spans import Span, load_spans


def settle_mention(item: Item) -> None:
    """Bring a mention's tasks and link in line with its answers."""
    mention = cast(Mention, item.mention)
    last_link = Link.objects.filter(mention=mention.pk).order_by("pk").last()
    if mention.retired_at or (last_link and last_link.is_gold):
        return
    if not item.current_tasks():
        transitions.add_task(item, Stage.LINK1)
        return

    task = item.deciding_task()
    judgements = [cast(Judgement, vote.answer) for vote in item.votes_on(task)]
    if len(judgements) < task.slots:
        unlink(last_link)
        if item.was_stranded(task):
            transitions.pass_on(item, task, Reason.STRANDED)
        else:
            transitions.wait_at(item, task)
        return

    match outcome(PHASES[task.stage], judgements, item.post.revision):
        case Linked(toponym):
            transitions.end_at(item, task)
            set_link(task, last_link, toponym, judgements)
        case Corrected(spans):
            unlink(last_link)
            transitions.end_at(item, task)
            _apply_correction(item, task, mention, load_spans(spans))
        case PassedOn(reason):
            unlink(last_link)
            transitions.pass_on(item, task, reason)


def _apply_correction(item: Item, task: Task, mention: Mention, spans: list[Span]) -> None:
    task.corrected = True
    task.save(update_fields=["corrected"])
    mentions = all_mentions(item.post)
    others = current_spans(other for other in mentions if other != mention)
    set_mentions(item.post, mentions, [*others, *spans], Mention.CORRECTION)
    if mention.span in spans:
        # The correction only added a mention, and this one still needs its link.
        transitions.start_again(item, Stage.LINK1, reason="", new_round=True)
