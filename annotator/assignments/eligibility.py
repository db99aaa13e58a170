"""Who may be given a task, and which tasks nobody is left for."""

from collections import defaultdict

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThanOrEqual

from annotator.assignments.models import EARLIER_STAGES, PHASES, ROLE_FOR, Assignment, Stage, Task, TaskState
from annotator.projects.models import Member, Project

State = Assignment.State


def served_by(member: Member) -> Q:
    """Tasks in the member's languages and events."""
    served = Q(lang__in=member.languages) if member.languages else Q()
    if member.countries:
        served &= Q(event__in=[event.pk for event in member.project.events.all() if member.serves(event)])
    return served


def open_to(member: Member, stage: str, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Those of one stage's tasks that the member serves and has had no hand in. Roles are the caller's concern."""
    involved = _involvement(member.project, stage, [State.LEASED, State.SUBMITTED, State.SKIPPED])
    tasks = tasks.filter(served_by(member), ~Exists(involved.filter(member=member)))
    return tasks.filter(post__decided_at__isnull=False) if stage in PHASES else tasks


def stranded(project: Project, stage: str) -> QuerySet[Task]:
    """Tasks with a free slot that everyone who serves them has answered, skipped or is barred from.

    It is worked out when asked, never stored, so such a task stays open to anyone who joins before it is taken up.
    """
    tasks = Task.objects.filter(project=project, stage=stage)
    if stage in project.recruiting:
        return tasks.none()
    # People who serve the same tasks are counted together, which keeps the query small in a large team.
    teams: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    for member in project.members.filter(kind=Member.Kind.TEAM, removed=False, paused=""):
        if member.has_role(ROLE_FOR[stage]):
            teams[(*member.countries, *member.languages)].append(member)
    # Nobody has had a hand in a new task of a first stage, so it is not stranded if anyone serves everything.
    fresh_are_served = () in teams and stage not in EARLIER_STAGES
    tasks = tasks.filter(state__in=[TaskState.STARTED] if fresh_are_served else [TaskState.STARTED, TaskState.NEW])
    involved = _involvement(project, stage, [State.SUBMITTED, State.SKIPPED])
    people = Func(F("member"), template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    for team in teams.values():
        spent = Q(GreaterThanOrEqual(Subquery(involved.filter(member__in=team).values(n=people)), len(team)))
        served = served_by(team[0])
        tasks = tasks.filter(~served | spent if served else spent)
    return tasks


def _involvement(project: Project, stage: str, states: list[Assignment.State]) -> QuerySet[Assignment]:
    """For the outer query's task: its assignments in these states, and the answers that bar people from it."""
    if project.small_team or stage not in EARLIER_STAGES:
        return Assignment.objects.filter(task=OuterRef("pk"), state__in=states)
    item = {"mention": OuterRef(OuterRef("mention"))} if stage in PHASES else {"post": OuterRef(OuterRef("post"))}
    stages = list(PHASES) if stage in PHASES else [Stage.LABEL, Stage.REVIEW]
    this_round = Task.objects.filter(round=OuterRef(OuterRef("round")), stage__in=stages, **item)
    at_another_stage = Q(answer__isnull=False) & ~Q(task__stage=stage)
    return Assignment.objects.filter(Q(task=OuterRef("pk"), state__in=states) | at_another_stage, task__in=this_round)
