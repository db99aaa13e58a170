"""Deciding a post from its annotations and reviews.

The result depends only on the answers that count now. So a new, changed, set-aside or restored answer needs no code of
its own: change the answer, and decide the post again.
"""

from collections.abc import Sequence

from annotator.assignments.models import Reason, Stage, Task, TaskState
from annotator.assignments.queue import new_task
from annotator.labeling.consensus import consensus
from annotator.posts.mentions import decide_post, undecide_post
from annotator.posts.models import Mention, Post
from annotator.projects.models import Project
from annotator.workflow import transitions
from annotator.workflow.corrections import has_doubtful_correction, with_corrections
from annotator.workflow.history import current_tasks, last_answered, starts_afresh, votes_on, was_stranded
from modelserver.spans import Span, load_spans


def settle_post(post: Post) -> None:
    """Bring a locked post's tasks and mentions in line with its answers."""
    tasks = current_tasks(post)
    if is_gold(tasks):
        _settle_gold(post, tasks)
        return
    task = last_answered(tasks)
    if _has_enough_answers(task):
        if task.stage == Stage.LABEL:
            _by_consensus(task, tasks)
        else:
            _by_review(task, tasks)
        return

    undecide_post(post)
    if was_stranded(task, tasks):
        transitions.pass_on(task, tasks, Reason.STRANDED)
    elif task.reason == Reason.PILOT and task.decided_before:
        # The members may have compared their answers, so nobody can give a blind one.
        transitions.pass_on(task, tasks, Reason.SET_ASIDE)
    else:
        transitions.wait_at(task, tasks)


def is_gold(tasks: list[Task]) -> bool:
    """Whether the post's mentions come from an import, which withdrew any task that it had."""
    for task in tasks:
        if votes_on(task) or (starts_afresh(task) and task.state != TaskState.WITHDRAWN):
            return False
    return True


def proposed_mentions(review: Task, annotations: Sequence[Sequence[Span]]) -> list[Span]:
    """What a reviewer starts from."""
    mentions = list(review.post.mentions.all())
    current = [mention.span for mention in mentions if mention.retired_at is None]
    if review.reason == Reason.REOPENED or (review.reason == Reason.SET_ASIDE and mentions):
        return sorted(current)
    return with_corrections(consensus(annotations).mentions, mentions)


def _has_enough_answers(task: Task) -> bool:
    answers = [vote.answer or {} for vote in votes_on(task)]
    if len(answers) >= task.slots:
        return True
    # A majority who agree in everything decide a post, whatever a set-aside annotator's successor would say.
    lost_a_vote = task.decided_before and any(assignment.is_set_aside for assignment in task.assignments.all())
    is_majority = len(answers) > task.slots / 2
    all_agree = all(answer == answers[0] and not answer.get("flag") for answer in answers)
    return lost_a_vote and is_majority and all_agree


def _by_consensus(task: Task, tasks: list[Task]) -> None:
    answers = [vote.answer or {} for vote in votes_on(task)]
    result = consensus([load_spans(answer["spans"]) for answer in answers])
    task.disputes = task.disputes or task.project.disputes
    if any(answer.get("flag") for answer in answers):
        undecide_post(task.post)
        transitions.pass_on(task, tasks, Reason.FLAGGED)
    elif result.disputed and task.disputes == Project.Disputes.REVIEW:
        undecide_post(task.post)
        transitions.pass_on(task, tasks, Reason.DISPUTED)
    else:
        # Annotators work blind, so they have seen none of the corrections.
        mentions = list(task.post.mentions.all())
        spans = with_corrections(result.mentions, mentions)
        _accept(task, tasks, mentions, spans, Post.DecidedBy.CONSENSUS)


def _by_review(task: Task, tasks: list[Task]) -> None:
    review = votes_on(task)[0]
    mentions = list(task.post.mentions.all())
    # A reviewer saw the corrections made before her lease, and may overrule those.
    spans = with_corrections(load_spans((review.answer or {})["spans"]), mentions, since=review.leased_at)
    _accept(task, tasks, mentions, spans, Post.DecidedBy.REVIEW)


def _accept(task: Task, tasks: list[Task], mentions: list[Mention], spans: list[Span], by: str) -> None:
    if has_doubtful_correction(task.post, mentions):
        undecide_post(task.post)
        transitions.pass_on(task, tasks, Reason.SET_ASIDE)
    else:
        transitions.end_at(task, tasks)
        decide_post(task.post, spans, by)


def _settle_gold(post: Post, tasks: list[Task]) -> None:
    mentions = list(post.mentions.all())
    reviews = [task for task in tasks if task.reason == Reason.SET_ASIDE]
    if not has_doubtful_correction(post, mentions):
        transitions.withdraw_all(reviews)
        spans = [mention.span for mention in mentions if mention.retired_at is None]
        decide_post(post, spans, Post.DecidedBy.IMPORT)
    elif reviews:
        undecide_post(post)
        transitions.wait_at(reviews[-1], reviews)
    else:
        undecide_post(post)
        new_task(post.project, Stage.REVIEW, post, reason=Reason.SET_ASIDE).save()
