from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from annotator.assignments.answers import Answer
from annotator.assignments.models import Reason, Stage, Task
from annotator.assignments.queue import open_again
from annotator.posts.mentions import lock_posts, undecide_post
from annotator.posts.models import Post, Suggestion
from annotator.prepared import first, prepared
from annotator.projects.errors import Conflict
from modelserver.spans import Span, dump_spans


def annotation(spans: Iterable[Span], flag: str = "") -> Answer:
    """A labelling or review answer as it is stored. `flag` is a note that asks for review."""
    return {"spans": dump_spans(spans), **({"flag": flag} if flag else {})}


def suggestion_for(task: Task) -> Suggestion | None:
    return None if task.unaided else first(_suggestion(post=task.post_id))


@prepared
def _suggestion(*, post: int) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(post=post)


@transaction.atomic
def reopen_post(post: Post, from_start: bool = False) -> Task:
    """Send a decided post to review, or with `from_start` to a new round of annotators."""
    locked = lock_posts([post.pk]).first()
    if locked is None or not locked.decided_at:
        raise Conflict("This post is not decided, so there is nothing to reopen.")
    post = locked
    undecide_post(post)
    stage = Stage.LABEL if from_start else Stage.REVIEW
    return open_again(post.project, stage, post, None, Reason.REOPENED, new_round=from_start)
