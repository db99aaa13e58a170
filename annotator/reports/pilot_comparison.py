"""A pilot round's posts, as one member may see them."""

from collections import Counter
from typing import Any

from django.db.models import Prefetch, Q
from django.utils.translation import gettext as _

from annotator.posts.models import Mention
from annotator.projects.models import Member
from annotator.workflow.models import OPEN, Assignment, PilotRound, Task, TaskState
from annotator.workflow.pilots import annotators, takes_part
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import load_spans


def comparison(viewer: Member, pilot: PilotRound) -> dict[str, Any]:
    mentions = Prefetch("post__mentions", Mention.objects.decided())
    tasks = list(pilot.tasks.select_related("post", "event").prefetch_related(mentions).order_by("rank", "pk"))
    # Who has answered is no secret; what they answered is.
    over = Assignment.objects.filter(task__in=tasks, state__in=[Assignment.State.SUBMITTED, Assignment.State.SKIPPED])
    answered = set(over.values_list("member", "task"))
    on_posts = Task.objects.filter(post__in=[task.post_id for task in tasks], stage__in=[Stage.LABEL, Stage.REVIEW])
    waiting = dict(on_posts.filter(state__in=OPEN).values_list("post", "stage"))
    finished = [task for task in tasks if task.post_id not in waiting]
    if not viewer.oversees:  # A newcomer must not read the answer to a check question here.
        checks = set(on_posts.filter(state=TaskState.CHECK).values_list("post", flat=True))
        finished = [task for task in finished if task.post_id not in checks or (viewer.pk, task.pk) in answered]
    visible = visible_answers(viewer, Q(task__in=finished), in_pilot=True)
    votes = list(visible.select_related("member").order_by("member"))
    posts = [_compared(viewer, task, [vote for vote in votes if vote.task_id == task.pk]) for task in finished]
    left = Counter({
        person: sum(t.is_open and takes_part(person, t) and (person.pk, t.pk) not in answered for t in tasks)
        for person in annotators(viewer.project)
    })  # fmt: skip
    return {
        "running": pilot.running,
        "size": len(tasks),
        "finished": len(tasks) - len(waiting),
        "posts": sorted(posts, key=lambda post: post["alike"]),
        "in_review": sum(stage == Stage.REVIEW for stage in waiting.values()),
        "own_left": left[viewer],
        "left": (+left).most_common() if viewer.oversees else [],
        "agreement": _agreement(viewer, tasks),
    }


def _compared(viewer: Member, task: Task, votes: list[Assignment]) -> dict[str, Any]:
    def name(member: Member, number: int) -> str:
        if member == viewer:
            return _("You")
        # A crowd worker's name is their id on another site.
        nameless = member.kind == Member.Kind.CROWD and not viewer.oversees
        return _("Annotator %(number)s") % {"number": number} if nameless else member.name

    result = sorted(mention.span for mention in task.post.mentions.all())
    answers = [(name(v.member, n), load_spans(v.answer["spans"])) for n, v in enumerate(votes, 1) if v.answer]
    return {
        "post": task.post,
        "result": result,
        "answers": [{"name": who, "spans": spans, "differs": spans != result} for who, spans in answers],
        "alike": all(spans == result for _who, spans in answers),
    }


def _agreement(viewer: Member, tasks: list[Task]) -> dict[str, Any] | None:
    """Posts that wait for review count too. They are the ones on which people differed."""
    from annotator.workflow.agreement.figures import labeling  # which imports numpy

    labelled = [task for task in tasks if not task.is_open]
    votes = visible_answers(viewer, Q(task__in=labelled), in_pilot=True, in_totals=True)
    return labeling(votes) if labelled else None
