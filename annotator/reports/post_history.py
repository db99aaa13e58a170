"""What the post browser shows of a post. While an item is open, what was said or decided about it stays hidden."""

from typing import Any

from django.db.models import Count, Prefetch, Q, QuerySet

from annotator.posts.models import Mention, Post
from annotator.projects.models import Member
from annotator.workflow.models import OPEN, Assignment, Task, TaskState
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import Span, load_spans


def listed(posts: QuerySet[Post]) -> list[dict[str, Any]]:
    posts = posts.select_related("event").prefetch_related(
        Prefetch("mentions", Mention.objects.decided()), Prefetch("tasks", Task.objects.filter(state__in=OPEN))
    )
    return [
        {
            "post": post,
            "spans": [mention.span for mention in post.mentions.all()],
            "stages": {t.stage: Stage(t.stage).label for t in post.tasks.all() if post.decided_at or not t.mention_id},
        }
        for post in posts.order_by("pk")
    ]


def history(viewer: Member, post: Post) -> dict[str, Any]:
    answers = visible_answers(viewer, Q(task__post=post), with_set_aside=True).select_related("member")
    answers = answers.order_by("submitted_at")
    votes = [answer for answer in answers if answer.is_vote]
    set_aside = [answer for answer in answers if not answer.is_vote]
    answered = Count("assignments", filter=Q(assignments__answer__isnull=False, assignments__slot__isnull=False))
    tasks = list(post.tasks.exclude(state=TaskState.CHECK).annotate(answered=answered).order_by("pk"))
    skips = list(Assignment.objects.filter(task__post=post, state=Assignment.State.SKIPPED).select_related("member"))

    def steps(mention: Mention | None, is_open: bool) -> list[dict[str, Any]]:
        hidden = is_open and mention and mention.retired_at
        return [
            {
                "task": task,
                "votes": [vote for vote in votes if vote.task_id == task.pk and not hidden],
                "set_aside": [answer for answer in set_aside if answer.task_id == task.pk and not hidden],
                # Why an item moved on tells what people answered.
                "tell_why": task.reason and not is_open,
                "skips": [skip for skip in skips if skip.task_id == task.pk],
            }
            for task in tasks
            if task.mention_id == (mention and mention.pk)
        ]

    mentions = list(post.mentions.prefetch_related("links", "former_types").order_by("start", "pk"))
    mentions = mentions if post.decided_at else []
    being_linked = [m for m in mentions if any(task.mention_id == m.pk and task.is_open for task in tasks)]
    items = []
    for mention in mentions:
        # The link of a mention that a correction replaced would give away that of its successor.
        hidden = any(mention.span.overlaps(other.span) for other in being_linked)
        links = [] if hidden else sorted(mention.links.all(), key=lambda link: -link.pk)
        items.append({"mention": mention, "links": links, "steps": steps(mention, hidden)})

    labeling = steps(None, not post.decided_at)
    last = [step["votes"] for step in labeling if step["task"].stage == Stage.LABEL][-1:] if post.decided_at else []
    return {
        "spans": [mention.span for mention in mentions if not mention.retired_at],
        "labeling": labeling,
        "dropped": _dropped(post, last[0], {mention.span for mention in mentions if _stood(mention)}) if last else [],
        "mentions": sorted(items, key=lambda item: bool(item["mention"].retired_at)),
    }


def _stood(mention: Mention) -> bool:
    """Whether labelling ended with it. What a correction did to it afterwards is told with the mention."""
    return mention.retired_by in ("", "correction")


def _dropped(post: Post, votes: list[Assignment], kept: set[Span]) -> list[dict[str, Any]]:
    marked = [(span, vote.member.name) for vote in votes if vote.answer for span in load_spans(vote.answer["spans"])]
    return [
        {"text": post.masked[span.start : span.end], "type": span.type, "by": [name for s, name in marked if s == span]}
        for span in sorted({span for span, _ in marked} - kept)
    ]
