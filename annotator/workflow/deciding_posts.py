"""Deciding a post from its annotations and reviews.

The result depends only on the answers that count now. So a new, changed, set-aside or restored answer needs no code of
its own: change the answer, and settle the post again.
"""

from collections.abc import Iterable, Sequence

from django.utils import timezone

from annotator.posts.models import Mention, Post
from annotator.projects.models import Project
from annotator.workflow import transitions
from annotator.workflow.consensus import consensus
from annotator.workflow.corrections import has_doubtful_correction, with_corrections
from annotator.workflow.deciding_mentions import settle_mention
from annotator.workflow.items import Item, read_item, starts_afresh
from annotator.workflow.mentions import all_mentions, current_spans, set_mentions, undecide_post
from annotator.workflow.models import Reason, Task, TaskState
from annotator.workflow.stages import Stage
from modelserver.text.spans import Span, load_spans


def settle_post(item: Item) -> None:
    """Bring a post's tasks and mentions in line with its answers."""
    if _is_gold(item):
        _settle_gold(item)
        return
    task = item.deciding_task()
    if not _has_enough_answers(item, task):
        _wait_for_answers(item, task)
    elif task.stage == Stage.LABEL:
        _decide_by_consensus(item, task)
    else:
        _decide_by_review(item, task)


def decide_post(post: Post, mentions: list[Mention], spans: Iterable[Span], by: str) -> None:
    """Accept `spans` as a locked post's mentions. `mentions` are all that it has had."""
    wanted = sorted(spans)
    if post.decided_at and post.decided_by == by and wanted == current_spans(mentions):
        return
    post.decided_at = timezone.now()
    post.decided_by = by
    for restored in set_mentions(post, mentions, wanted, by):
        settle_mention(read_item(post, restored.pk))


def proposed_mentions(review: Task, annotations: Sequence[Sequence[Span]]) -> list[Span]:
    """What a reviewer starts from."""
    mentions = all_mentions(review.post)
    if review.reason == Reason.REOPENED or (review.reason == Reason.SET_ASIDE and mentions):
        return current_spans(mentions)
    return with_corrections(consensus(annotations).mentions, mentions)


def _has_enough_answers(item: Item, task: Task) -> bool:
    answers = [vote.answer or {} for vote in item.votes_on(task)]
    if len(answers) >= task.slots:
        return True
    # A majority who agree in everything decide a post, whatever a set-aside annotator's successor would say.
    lost_a_vote = task.decided_before and any(assignment.is_set_aside for assignment in item.assignments_on(task))
    is_majority = len(answers) > task.slots / 2
    all_agree = all(answer == answers[0] and not answer.get("flag") for answer in answers)
    return lost_a_vote and is_majority and all_agree


def _wait_for_answers(item: Item, task: Task) -> None:
    if item.was_stranded(task):
        _send_to_review(item, task, Reason.STRANDED)
    elif task.reason == Reason.PILOT and task.decided_before:
        # The members may have compared their answers, so nobody can give a blind one.
        _send_to_review(item, task, Reason.SET_ASIDE)
    else:
        undecide_post(item.post)
        transitions.wait_at(item, task)


def _decide_by_consensus(item: Item, task: Task) -> None:
    post = item.post
    answers = [vote.answer or {} for vote in item.votes_on(task)]
    result = consensus([load_spans(answer["spans"]) for answer in answers])
    task.disputes = task.disputes or post.project.disputes
    if any(answer.get("flag") for answer in answers):
        _send_to_review(item, task, Reason.FLAGGED)
    elif result.disputed and task.disputes == Project.Disputes.REVIEW:
        _send_to_review(item, task, Reason.DISPUTED)
    else:
        # Most posts are decided only once, and have no mentions to read.
        has_had_mentions = post.revision > 0 or task.round > 1
        mentions = all_mentions(post) if has_had_mentions else []
        # Annotators work blind, so they have seen none of the corrections.
        spans = with_corrections(result.mentions, mentions)
        _accept(item, task, mentions, spans, Post.DecidedBy.CONSENSUS)


def _decide_by_review(item: Item, task: Task) -> None:
    [review] = item.votes_on(task)
    marked = load_spans((review.answer or {})["spans"])
    mentions = all_mentions(item.post)
    # A reviewer saw the corrections made before her lease, and may overrule those.
    spans = with_corrections(marked, mentions, since=review.leased_at)
    _accept(item, task, mentions, spans, Post.DecidedBy.REVIEW)


def _accept(item: Item, task: Task, mentions: list[Mention], spans: list[Span], by: str) -> None:
    if has_doubtful_correction(item.post, mentions):
        _send_to_review(item, task, Reason.SET_ASIDE)
    else:
        transitions.end_at(item, task)
        decide_post(item.post, mentions, spans, by)


def _send_to_review(item: Item, task: Task, reason: str) -> None:
    undecide_post(item.post)
    transitions.pass_on(item, task, reason)


def _is_gold(item: Item) -> bool:
    """Whether the post's mentions come from an import, which withdrew any task that it had."""
    for task in item.current_tasks():
        if item.votes_on(task) or (starts_afresh(task) and task.state != TaskState.WITHDRAWN):
            return False
    return True


def _settle_gold(item: Item) -> None:
    """Gold stands without any answer. It needs a review only while a correction to it is in doubt."""
    post = item.post
    mentions = all_mentions(post)
    reviews = [task for task in item.current_tasks() if task.reason == Reason.SET_ASIDE]
    if not has_doubtful_correction(post, mentions):
        for review in reviews:
            transitions.withdraw(item, review)
        decide_post(post, mentions, current_spans(mentions), Post.DecidedBy.IMPORT)
        return
    undecide_post(post)
    if reviews:
        transitions.wait_at(item, reviews[-1])
    else:
        transitions.add_task(item, Stage.REVIEW, Reason.SET_ASIDE)
