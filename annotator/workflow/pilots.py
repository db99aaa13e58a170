"""A pilot round: everyone labels the same few posts before any other, and then compares."""

from collections import Counter
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.posts.locks import lock_posts
from annotator.posts.models import Sample
from annotator.projects.models import Member, Project, Role, lock_project
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.items import Item, read_item
from annotator.workflow.leases import give_up_leases
from annotator.workflow.models import PilotRound, Reason, Task, TaskState
from annotator.workflow.new_tasks import label_rank
from annotator.workflow.stages import Stage
from annotator.workflow.transitions import lapse

# A round's posts are chosen from this many at the front of the queue.
CANDIDATE_POSTS = 1000


def annotators(project: Project) -> list[Member]:
    return [member for member in project.active_team() if member.has_role(Role.ANNOTATOR)]


def takes_part(member: Member, task: Task) -> bool:
    return member.serves(task.event) and member.reads(task.lang)


@transaction.atomic
def start_round(project: Project, size: int) -> PilotRound:
    lock_project(project)
    last_round = project.pilot_rounds.last()
    if last_round and last_round.running:
        raise ValidationError("A round is running. Close it before you start another.")

    people = annotators(project)
    chosen = _choose_tasks(project, people, size)
    lock_posts([task.post_id for task in chosen])
    taken = []
    for position, task in enumerate(chosen):
        slots = max(sum(takes_part(member, task) for member in people), project.annotators)
        # Started posts are served before new ones, and the lowest rank first.
        rank = position - len(chosen)
        still_new = _unstarted_tasks(project).filter(pk=task.pk)
        if still_new.update(reason=Reason.PILOT, state=TaskState.STARTED, rank=rank, slots=slots):
            taken.append(task)
    if not taken:
        raise ValidationError("A round needs posts that nobody has started, and annotators who serve them.")

    pilot = PilotRound.objects.create(project=project)
    pilot.tasks.set(taken)
    # People are given what they hold before anything new. An answer that is on its way is still kept.
    ordinary_posts = Q(task__stage=Stage.LABEL) & ~Q(task__in=taken)
    for member in people:
        transaction.on_commit(partial(give_up_leases, member, ordinary_posts))
    return pilot


@transaction.atomic
def close_round(pilot: PilotRound) -> None:
    """Stop waiting for everyone. A post with enough answers is decided, and any other goes on as an ordinary one."""
    task_of_post = dict(pilot.tasks.values_list("post", "pk"))
    for post in lock_posts(task_of_post):
        item = read_item(post)
        task = item.tasks[task_of_post[post.pk]]
        if task.is_open:
            _stop_waiting(pilot, item, task)
    pilot.closed_at = timezone.now()
    pilot.save(update_fields=["closed_at"])


def _unstarted_tasks(project: Project) -> QuerySet[Task]:
    """Control and dev posts are left alone, as talking them over would spoil them as a yardstick."""
    return project.tasks.filter(stage=Stage.LABEL, state=TaskState.NEW, sample=Sample.POOL, reason="")


def _choose_tasks(project: Project, people: list[Member], size: int) -> list[Task]:
    """Each event and language takes its turn, and no text comes twice."""
    candidates = _unstarted_tasks(project).select_related("event", "post").order_by("rank")[:CANDIDATE_POSTS]
    turns: Counter[tuple[int, str]] = Counter()
    turn_of: dict[Task, int] = {}
    texts = set()
    for task in candidates:
        if task.post.copy_key in texts or not any(takes_part(member, task) for member in people):
            continue
        texts.add(task.post.copy_key)
        turns[task.event_id, task.lang] += 1
        turn_of[task] = turns[task.event_id, task.lang]
    return sorted(turn_of, key=lambda task: turn_of[task])[:size]


def _stop_waiting(pilot: PilotRound, item: Item, task: Task) -> None:
    for lease in item.leases_on(task):
        lapse(lease)
    votes = item.votes_on(task)
    # A gap among the slots would let an extra vote in.
    for slot, vote in enumerate(votes):
        vote.slot = slot
        vote.save(update_fields=["slot"])

    task.slots = max(len(votes), pilot.project.annotators)
    if len(votes) < task.slots:
        task.reason = ""
        task.rank = label_rank(pilot.project, item.post)
        pilot.tasks.remove(task)
    task.save(update_fields=["slots", "reason", "rank"])
    settle_post(item)
