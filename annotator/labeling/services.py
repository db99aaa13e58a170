from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from annotator.assignments.answers import Answer, decides
from annotator.assignments.models import Reason, Stage, Task
from annotator.assignments.queue import move_on, open_again
from annotator.labeling.consensus import consensus
from annotator.posts.mentions import decide_post, lock_posts, undecide_post
from annotator.posts.models import Post, Suggestion
from annotator.prepared import first, prepared
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from modelserver.spans import Span, dump_spans, load_spans


def annotation(spans: Iterable[Span], flag: str = "") -> Answer:
    """A labelling or review answer as it is stored. `flag` is a note that asks for review."""
    return {"spans": dump_spans(spans), **({"flag": flag} if flag else {})}


@decides(Stage.LABEL)
def _by_consensus(task: Task, answers: list[Answer]) -> None:
    mentions, disputed = consensus([load_spans(answer["spans"]) for answer in answers])
    flagged = any(answer.get("flag") for answer in answers)
    if flagged or (disputed and task.project.disputes == Project.Disputes.REVIEW):
        if task.post.decided_at:
            undecide_post(task.post)
        move_on(task, Reason.FLAGGED if flagged else Reason.DISPUTED)
    else:
        decide_post(task.post, mentions, Post.DecidedBy.CONSENSUS)


@decides(Stage.REVIEW)
def _by_review(task: Task, answers: list[Answer]) -> None:
    decide_post(task.post, load_spans(answers[0]["spans"]), Post.DecidedBy.REVIEW)


def suggestion_for(task: Task) -> Suggestion | None:
    return None if task.unaided else first(_suggestion(post=task.post_id))


@prepared
def _suggestion(*, post: int) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(post=post)


@transaction.atomic
def reopen_post(post: Post, from_start: bool = False) -> Task:
    """Send a decided post to review, or with `from_start` to a new round of annotators."""
    post = lock_posts([post.pk]).get()
    if not post.decided_at:
        raise Conflict("This post is not decided, so there is nothing to reopen.")
    undecide_post(post)
    stage = Stage.LABEL if from_start else Stage.REVIEW
    return open_again(post.project, stage, post, None, Reason.REOPENED, new_round=from_start)
