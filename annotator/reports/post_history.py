"""What the post browser shows of a post.

While an item is open, what was said or decided about it stays hidden.
"""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Prefetch, Q, QuerySet

from annotator.posts.models import Mention, Post
from annotator.projects.models import Member
from annotator.workflow.models import OPEN, Assignment, Task, TaskState
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import Span, load_spans


def search_results(posts: QuerySet[Post]) -> list[dict[str, Any]]:
    decided_mentions = Prefetch("mentions", Mention.objects.decided())
    open_tasks = Prefetch("tasks", Task.objects.filter(state__in=OPEN))
    rows = []
    for post in posts.select_related("event").prefetch_related(decided_mentions, open_tasks).order_by("pk"):
        stages = {}
        for task in post.tasks.all():
            # A reopened post's mentions are out of the queues until it is decided again.
            if post.decided_at or not task.mention_id:
                stages[task.stage] = Stage(task.stage).label
        spans = [mention.span for mention in post.mentions.all()]
        rows.append({"post": post, "spans": spans, "stages": stages})
    return rows


class _Work:
    """A post's tasks, and those of the answers to them that the viewer may see."""

    def __init__(self, viewer: Member, post: Post) -> None:
        answers = visible_answers(viewer, Q(task__post=post), with_set_aside=True)
        self.answers = list(answers.select_related("member").order_by("submitted_at"))
        is_vote = Q(assignments__answer__isnull=False, assignments__slot__isnull=False)
        tasks = post.tasks.exclude(state=TaskState.CHECK)
        self.tasks = list(tasks.annotate(answered=Count("assignments", filter=is_vote)).order_by("pk"))
        skips = Assignment.objects.filter(task__post=post, state=Assignment.State.SKIPPED)
        self.skips = list(skips.select_related("member"))

    def steps(self, mention: Mention | None, is_open: bool) -> list[dict[str, Any]]:
        """One for each task on the mention, or with no mention on the post itself."""
        mention_id = mention.pk if mention else None
        hide_answers = is_open and mention and mention.retired_at
        steps = []
        for task in self.tasks:
            if task.mention_id != mention_id:
                continue
            answers = []
            if not hide_answers:
                answers = [answer for answer in self.answers if answer.task_id == task.pk]
            step = {
                "task": task,
                "votes": [answer for answer in answers if answer.is_vote],
                "set_aside": [answer for answer in answers if not answer.is_vote],
                # The reason for which an item moved on gives away what people answered.
                "tell_why": task.reason and not is_open,
                "skips": [skip for skip in self.skips if skip.task_id == task.pk],
            }
            steps.append(step)
        return steps


def history(viewer: Member, post: Post) -> dict[str, Any]:
    work = _Work(viewer, post)
    labeling = work.steps(None, is_open=not post.decided_at)
    if not post.decided_at:
        return {"spans": [], "labeling": labeling, "dropped": [], "mentions": []}

    mentions = list(post.mentions.prefetch_related("links", "former_types").order_by("start", "pk"))
    open_mention_ids = {task.mention_id for task in work.tasks if task.is_open}
    being_linked = [mention.span for mention in mentions if mention.pk in open_mention_ids]
    items = []
    for mention in sorted(mentions, key=lambda mention: bool(mention.retired_at)):
        # The link of a mention that a correction replaced would give away that of its successor.
        is_open = any(mention.span.overlaps(span) for span in being_linked)
        links = [] if is_open else sorted(mention.links.all(), key=lambda link: -link.pk)
        items.append({"mention": mention, "links": links, "steps": work.steps(mention, is_open)})

    rounds = [step for step in labeling if step["task"].stage == Stage.LABEL]
    last_votes = rounds[-1]["votes"] if rounds else []
    return {
        "spans": [mention.span for mention in mentions if not mention.retired_at],
        "labeling": labeling,
        "dropped": _dropped_spans(post, last_votes, mentions),
        "mentions": items,
    }


def _dropped_spans(post: Post, votes: list[Assignment], mentions: list[Mention]) -> list[dict[str, Any]]:
    """What annotators marked and labelling did not accept.

    Later corrections are shown with their mention.
    """
    accepted = {mention.span for mention in mentions if mention.retired_by in ("", Mention.CORRECTION)}
    names_by_span: dict[Span, list[str]] = defaultdict(list)
    for vote in votes:
        if vote.answer:
            for span in load_spans(vote.answer["spans"]):
                names_by_span[span].append(vote.member.name)

    dropped = []
    for span in sorted(names_by_span.keys() - accepted):
        text = post.masked[span.start : span.end]
        dropped.append({"text": text, "type": span.type, "by": names_by_span[span]})
    return dropped
