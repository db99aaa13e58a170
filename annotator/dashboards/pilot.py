"""A pilot round: everyone labels the same few posts before any other, and then compares."""

from collections import Counter
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from annotator.assignments.answers import answered, decide
from annotator.assignments.models import OPEN, Assignment, Reason, Stage, Task, TaskState
from annotator.assignments.queue import count_slots, label_rank
from annotator.dashboards.models import PilotRound
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Sample
from annotator.projects.models import Member, Project, Role

State = Assignment.State
CONSIDERED = 1000  # the posts next in line, of which the round takes a spread


def annotators(project: Project) -> list[Member]:
    team = project.members.filter(kind=Member.Kind.TEAM, removed=False, paused="")
    return [member for member in team if member.has_role(Role.ANNOTATOR)]


def takes_part(member: Member, task: Task) -> bool:
    return member.serves(task.event) and task.lang in (member.languages or [task.lang])


@transaction.atomic
def start_round(project: Project, size: int) -> PilotRound:
    """Control and dev posts are left alone: talking them over would spoil them as a yardstick."""
    list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values_list("pk"))
    if (last := project.pilot_rounds.last()) and last.running:
        raise ValidationError("A round is running. Close it before you start another.")
    people = annotators(project)
    fresh = project.tasks.filter(stage=Stage.LABEL, state=TaskState.NEW, sample=Sample.POOL, reason="")
    turns: Counter[tuple[int, str]] = Counter()
    texts: dict[int, tuple[int, int, Task]] = {}
    for task in fresh.select_related("event", "post").order_by("rank")[:CONSIDERED]:
        serving = sum(takes_part(member, task) for member in people)
        if serving and task.post.copy_key not in texts:
            turns[task.event_id, task.lang] += 1
            texts[task.post.copy_key] = (turns[task.event_id, task.lang], serving, task)
    chosen = sorted(texts.values(), key=lambda entry: entry[0])[:size]

    list(lock_posts([task.post_id for *_, task in chosen]).values_list("pk"))
    taken = []
    for number, (_, serving, task) in enumerate(chosen):
        # Started posts are served before new ones, lowest rank first.
        first = {"state": TaskState.STARTED, "rank": number - len(chosen), "slots": max(serving, project.annotators)}
        if fresh.filter(pk=task.pk).update(reason=Reason.PILOT, **first):
            taken.append(task)
    if not taken:
        raise ValidationError("A round needs posts that nobody has started, and annotators who serve them.")
    pilot = PilotRound.objects.create(project=project)
    pilot.tasks.set(taken)
    return pilot


@transaction.atomic
def close_round(pilot: PilotRound) -> None:
    """Stop waiting for everyone. A post with enough answers is decided, and any other goes on as an ordinary one."""
    project = pilot.project
    list(lock_posts(pilot.tasks.values_list("post", flat=True)).values_list("pk"))
    for task in pilot.tasks.filter(state__in=OPEN):
        task.assignments.filter(state=State.LEASED).update(state=State.LAPSED, slot=None)
        votes = list(task.assignments.votes().order_by("slot"))
        for slot, vote in enumerate(votes):  # A gap among the slots would let an extra vote in.
            task.assignments.filter(pk=vote.pk).update(slot=slot)
        task.slots = max(len(votes), project.annotators)
        task.save(update_fields=["slots"])
        if task.assignments.exists():
            count_slots(task, len(votes))
            decide(task)
            _seal(task)
        else:
            ordinary = {"state": TaskState.NEW, "reason": "", "rank": label_rank(project, task.post)}
            Task.objects.filter(pk=task.pk).update(**ordinary)
            pilot.tasks.remove(task)
    pilot.closed_at = timezone.now()
    pilot.save(update_fields=["closed_at"])


@receiver(answered)
def _after_answer(assignment: Assignment, **_: Any) -> None:
    _seal(assignment.task)


def _seal(task: Task) -> None:
    """People are about to see each other's answers, so they can no longer change their own."""
    if task.reason == Reason.PILOT and task.state == TaskState.DONE:
        task.state = TaskState.SEALED
        task.save(update_fields=["state"])
