"""Who may be given a task."""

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
