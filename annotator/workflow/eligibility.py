"""Who may be given a task."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.projects.models import Member
from annotator.workflow.models import Assignment, Task
from annotator.workflow.stages import PHASES, STAGES, stages_of_same_item

State = Assignment.State
# Someone whose lease has lapsed may be given the task again.
INVOLVED = [State.LEASED, State.SUBMITTED, State.SKIPPED]


def served_events(member: Member) -> list[int] | None:
    """The ids of the events that the member serves. None for all."""
    if not member.countries:
        return None
    return [event.pk for event in member.project.events.only("countries", "project") if member.serves(event)]


def served_by(member: Member) -> Q:
    """Tasks in the member's languages and events."""
    served = Q()
    if member.languages:
        served &= Q(lang__in=member.languages)
    events = served_events(member)
    if events is not None:
        served &= Q(event__in=events)
    return served


def open_to(member: Member, stage: str, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Those of one stage's tasks that the member serves and has had no hand in. Roles are the caller's concern."""
    own = barring_assignments(member.project.small_team, stage, INVOLVED).filter(member=member.pk)
    return ready(tasks.filter(served_by(member), ~Exists(own)), stage)


def first_open_to_annotator(member: Member, queue: dict[str, Any]) -> Task | None:
    """What `open_to` gives first at a blind stage, of the tasks whose columns have the values in `queue`.

    Nearly all work is found here, so it is plain SQL. The workflow's seeded tests hold it to the same rules.
    """
    conditions = [f"task.{column} = %s" for column in queue]
    params = list(queue.values())
    for column, served in (("lang", member.languages or None), ("event_id", served_events(member))):
        if served == []:
            return None
        if served:
            conditions.append(f"task.{column} IN ({', '.join(['%s'] * len(served))})")
            params += served
    if queue["stage"] in PHASES:
        conditions.append("EXISTS (SELECT 1 FROM posts_post WHERE id = task.post_id AND decided_at IS NOT NULL)")
    sql = f"""SELECT * FROM workflow_task task WHERE {" AND ".join(conditions)} AND NOT EXISTS (
        SELECT 1 FROM workflow_assignment WHERE task_id = task.id AND member_id = %s AND state <> 'lapsed'
    ) ORDER BY task.rank LIMIT 1"""
    return next(iter(Task.objects.raw(sql, [*params, member.pk])), None)


def ready(tasks: QuerySet[Task], stage: str) -> QuerySet[Task]:
    """A mention cannot be linked while its post is undecided."""
    if stage in PHASES:
        return tasks.filter(post__decided_at__isnull=False)
    return tasks


def barring_assignments(small_team: bool, stage: str, states: list[Assignment.State]) -> QuerySet[Assignment]:
    """A subquery of the assignments that keep their members from the outer query's task.

    They are the task's own in these states and, unless the team is small, the answers at the item's other stages.
    """
    on_this_task = Q(task=OuterRef("pk"), state__in=states)
    if small_team or STAGES[stage].blind:
        return Assignment.objects.filter(on_this_task)

    this_round = Task.objects.filter(round=OuterRef(OuterRef("round")), stage__in=stages_of_same_item(stage))
    if stage in PHASES:
        this_round = this_round.filter(mention=OuterRef(OuterRef("mention")))
    else:
        this_round = this_round.filter(post=OuterRef(OuterRef("post")))
    answered_at_another_stage = Q(answer__isnull=False) & ~Q(task__stage=stage)
    return Assignment.objects.filter(on_this_task | answered_at_another_stage, task__in=this_round)
