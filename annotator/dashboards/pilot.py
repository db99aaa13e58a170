"""A pilot round: everyone labels the same few posts before any other, and then compares."""

from collections import Counter
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.assignments.leases import give_up_leases
from annotator.assignments.models import OPEN, Assignment, Reason, Stage, Task, TaskState
from annotator.assignments.queue import label_rank
from annotator.dashboards.models import PilotRound
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Sample
from annotator.projects.models import Member, Project, Role
from annotator.workflow.deciding import settle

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
    for member in people:
        # People are given what they hold before anything new. An answer that is on its way is still kept.
        transaction.on_commit(partial(give_up_leases, member, Q(task__stage=Stage.LABEL) & ~Q(task__in=taken)))
    return pilot


@transaction.atomic
def close_round(pilot: PilotRound) -> None:
    """Stop waiting for everyone. A post with enough answers is decided, and any other goes on as an ordinary one."""
    project = pilot.project
    list(lock_posts(pilot.tasks.values_list("post", flat=True)).values_list("pk"))
    for task in pilot.tasks.filter(state__in=OPEN).select_related("post__project"):
        task.assignments.filter(state=State.LEASED).update(state=State.LAPSED, slot=None)
        votes = list(task.assignments.votes().order_by("slot"))
        # A gap among the slots would let an extra vote in.
        for slot, vote in enumerate(votes):
            task.assignments.filter(pk=vote.pk).update(slot=slot)
        task.slots = max(len(votes), project.annotators)
        if len(votes) < task.slots:
            task.reason = ""
            task.rank = label_rank(project, task.post)
            pilot.tasks.remove(task)
        task.save(update_fields=["slots", "reason", "rank"])
        settle(task)
    pilot.closed_at = timezone.now()
    pilot.save(update_fields=["closed_at"])
