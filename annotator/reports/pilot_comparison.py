"""A pilot round's posts, as one member may see them."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Prefetch, Q
from django.utils.translation import gettext as _

from annotator.posts.models import Mention
from annotator.projects.models import Member, Project
from annotator.workflow.models import OPEN, Assignment, PilotRound, Task, TaskState
from annotator.workflow.pilots import annotators, takes_part
from annotator.workflow.stages import Stage
from annotator.workflow.visibility import visible_answers
from modelserver.text.spans import load_spans


def comparison(viewer: Member, pilot: PilotRound) -> dict[str, Any]:
    mentions = Prefetch("post__mentions", Mention.objects.decided())
    tasks = list(pilot.tasks.select_related("post", "event").prefetch_related(mentions).order_by("rank", "pk"))
    answered = _who_answered(tasks)

    post_ids = [task.post_id for task in tasks]
    tasks_on_posts = Task.objects.filter(post__in=post_ids, stage__in=[Stage.LABEL, Stage.REVIEW])
    open_stage_by_post = dict(tasks_on_posts.filter(state__in=OPEN).values_list("post", "stage"))
    # A newcomer must not read the answer to a check question here.
    check_posts = set()
    if not viewer.oversees:
        check_posts = set(tasks_on_posts.filter(state=TaskState.CHECK).values_list("post", flat=True))
    finished = []
    for task in tasks:
        is_unseen_check = task.post_id in check_posts and (viewer.pk, task.pk) not in answered
        if task.post_id not in open_stage_by_post and not is_unseen_check:
            finished.append(task)

    visible = visible_answers(viewer, Q(task__in=finished), in_pilot=True)
    votes_by_task = defaultdict(list)
    for vote in visible.select_related("member").order_by("member"):
        votes_by_task[vote.task_id].append(vote)
    posts = [_compare_answers(viewer, task, votes_by_task[task.pk]) for task in finished]

    left = _posts_left(viewer.project, tasks, answered)
    return {
        "running": pilot.running,
        "size": len(tasks),
        "finished": len(tasks) - len(open_stage_by_post),
        "posts": sorted(posts, key=lambda post: post["alike"]),
        "in_review": sum(stage == Stage.REVIEW for stage in open_stage_by_post.values()),
        "own_left": left[viewer],
        "left": left.most_common() if viewer.oversees else [],
        "agreement": _agreement(viewer, tasks),
    }


def _who_answered(tasks: list[Task]) -> set[tuple[int, int]]:
    """Pairs of a member's and a task's id. Anyone may know who has answered, though not what."""
    states = [Assignment.State.SUBMITTED, Assignment.State.SKIPPED]
    assignments = Assignment.objects.filter(task__in=tasks, state__in=states)
    return set(assignments.values_list("member", "task"))


def _posts_left(project: Project, tasks: list[Task], answered: set[tuple[int, int]]) -> Counter[Member]:
    left: Counter[Member] = Counter()
    for member in annotators(project):
        for task in tasks:
            if task.is_open and takes_part(member, task) and (member.pk, task.pk) not in answered:
                left[member] += 1
    return left


def _compare_answers(viewer: Member, task: Task, votes: list[Assignment]) -> dict[str, Any]:
    result = sorted(mention.span for mention in task.post.mentions.all())
    answers = []
    for number, vote in enumerate(votes, 1):
        if vote.answer:
            spans = load_spans(vote.answer["spans"])
            name = _name_shown(viewer, vote.member, number)
            answers.append({"name": name, "spans": spans, "differs": spans != result})
    alike = not any(answer["differs"] for answer in answers)
    return {"post": task.post, "result": result, "answers": answers, "alike": alike}


def _name_shown(viewer: Member, member: Member, number: int) -> str:
    if member == viewer:
        return _("You")
    # A crowd worker's name is their id on another site.
    if member.kind == Member.Kind.CROWD and not viewer.oversees:
        return _("Annotator %(number)s") % {"number": number}
    return member.name


def _agreement(viewer: Member, tasks: list[Task]) -> dict[str, Any] | None:
    """Posts that wait for review count too. They are the ones on which people differed."""
    # This imports numpy, which most requests can do without.
    from annotator.workflow.agreement.figures import labeling

    labelled = [task for task in tasks if not task.is_open]
    if not labelled:
        return None
    return labeling(visible_answers(viewer, Q(task__in=labelled), in_pilot=True, in_totals=True))
