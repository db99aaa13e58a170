"""Who may be given a task, and which tasks nobody is left for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.conf import settings
from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThanOrEqual
from django.utils import timezone

from annotator.assignments.models import EARLIER_STAGES, PHASES, ROLE_FOR, Assignment, Stage, Task, TaskState
from annotator.posts.models import Post
from annotator.prepared import prepared
from annotator.projects.models import Event, Member, Project

State = Assignment.State


class Reach(NamedTuple):
    """All that decides which tasks a member may be given, apart from their roles and what they have done."""

    languages: tuple[str, ...]  # none for all
    events: tuple[int, ...] | None  # None for all
    small_team: bool

    @classmethod
    def of(cls, member: Member) -> "Reach":
        project = member.project
        events = tuple(it.pk for it in _events(project=project.pk) if member.serves(it)) if member.countries else None
        return cls(tuple(member.languages), events, project.small_team)

    @property
    def served(self) -> Q:
        served = Q(lang__in=self.languages) if self.languages else Q()
        return served if self.events is None else served & Q(event__in=self.events)

    def open_to(self, member: int, stage: str, tasks: QuerySet[Task]) -> QuerySet[Task]:
        involved = _involvement(self.small_team, stage, [State.LEASED, State.SUBMITTED, State.SKIPPED])
        tasks = tasks.filter(self.served, ~Exists(involved.filter(member=member)))
        return tasks.filter(post__decided_at__isnull=False) if stage in PHASES else tasks


@prepared
def _events(*, project: int) -> QuerySet[Event]:
    return Event.objects.filter(project=project).only("countries")


def served_by(member: Member) -> Q:
    """Tasks in the member's languages and events."""
    return Reach.of(member).served


def open_to(member: Member, stage: str, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Those of one stage's tasks that the member serves and has had no hand in. Roles are the caller's concern."""
    return Reach.of(member).open_to(member.pk, stage, tasks)


def answered_at_another_stage(member: Member, task: Task) -> bool:
    """Nobody reviews a post that they labelled, or judges a mention in two phases, unless the team is small."""
    if member.project.small_team or task.stage not in EARLIER_STAGES:
        return False
    other_stages = task.on_same_item().filter(round=task.round).exclude(stage=task.stage)
    return member.assignments.filter(task__in=other_stages, answer__isnull=False).exists()


def stranded(project: Project, stage: str) -> QuerySet[Task]:
    """Tasks that nobody is left for, in the team or in a crowd study.

    It is worked out when asked, never stored, so such a task stays open to anyone who joins before it is taken up.
    """
    tasks = beyond_the_team(project, stage)
    for _name, served in expected_from_studies(project, stage):
        tasks = tasks.exclude(served) if served else tasks.none()
    return tasks


def expected_from_studies(project: Project, stage: str) -> list[tuple[str, Q]]:
    """The name of each study whose workers may still come, with the tasks that they serve."""
    expected = []
    for study in project.recruiting:
        if study["stage"] == stage and (study["workers"] is None or _any_at_work(study["workers"])):
            worker = Member(project=project, languages=study["languages"], countries=study["countries"])
            expected.append((study["name"], served_by(worker)))
    return expected


def _any_at_work(workers: list[int]) -> bool:
    """Whether any of them holds a lease, or has yet to start. Someone whose leases have expired has left."""
    assignments = Assignment.objects.filter(member=OuterRef("pk"))
    live_leases = assignments.filter(state=State.LEASED, expires_at__gt=timezone.now())
    return Member.objects.filter(Exists(live_leases) | ~Exists(assignments), pk__in=workers, paused="").exists()


def beyond_the_team(project: Project, stage: str) -> QuerySet[Task]:
    """Tasks with a free or expired slot, which nobody in the team can take."""
    tasks = Task.objects.filter(project=project, stage=stage)
    # People who serve the same tasks are counted together, which keeps the query small in a large team.
    teams: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    for member in project.members.filter(kind=Member.Kind.TEAM, removed=False, paused=""):
        if member.has_role(ROLE_FOR[stage]):
            teams[(*member.countries, *member.languages)].append(member)

    states = [TaskState.STARTED]
    # New tasks can be very many, so they are looked through only where one could be stranded.
    if not _take_any_new_task(project, stage, teams.values()):
        states.append(TaskState.NEW)
    expired = Assignment.objects.filter(state=State.LEASED, expires_at__lte=timezone.now())
    abandoned = list(expired.filter(task__in=tasks.filter(state=TaskState.FULL)).values_list("task", flat=True))
    if abandoned:
        states.append(TaskState.FULL)
        tasks = tasks.filter(~Q(state=TaskState.FULL) | Q(pk__in=abandoned))
    tasks = tasks.filter(state__in=states)

    involved = _involvement(project.small_team, stage, [State.SUBMITTED, State.SKIPPED])
    people = Func(F("member"), template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    for team in teams.values():
        spent = Q(GreaterThanOrEqual(Subquery(involved.filter(member__in=team).values(n=people)), len(team)))
        served = served_by(team[0])
        tasks = tasks.filter(~served | spent if served else spent)
    return tasks


def _take_any_new_task(project: Project, stage: str, teams: Iterable[list[Member]]) -> bool:
    """Whether each event, in each language that it has, is served by someone whom no earlier answer bars."""
    barring = [] if project.small_team else EARLIER_STAGES.get(stage, [])
    free = [team[0] for team in teams if not all(_an_answer(member=it.pk, stages=barring) for it in team)]
    return all(
        any(member.serves(event) and lang in (member.languages or [lang]) for member in free)
        for lang, _ in settings.LANGUAGES
        for event in _events_in(lang=lang, project=project.pk)
    )


@prepared
def _events_in(*, lang: str, project: int) -> QuerySet[Event]:
    posts = Post.objects.filter(event=OuterRef("pk"), lang=lang)
    return Event.objects.filter(Exists(posts), project=project).only("countries")


@prepared
def _an_answer(*, member: int, stages: list[Stage]) -> QuerySet[Assignment, int]:
    answers = Assignment.objects.filter(member=member, answer__isnull=False, task__stage__in=stages)
    return answers.values_list("pk", flat=True)[:1]


def _involvement(small_team: bool, stage: str, states: list[Assignment.State]) -> QuerySet[Assignment]:
    """For the outer query's task: its assignments in these states, and the answers that bar people from it."""
    if small_team or stage not in EARLIER_STAGES:
        return Assignment.objects.filter(task=OuterRef("pk"), state__in=states)
    item = {"mention": OuterRef(OuterRef("mention"))} if stage in PHASES else {"post": OuterRef(OuterRef("post"))}
    stages = list(PHASES) if stage in PHASES else [Stage.LABEL, Stage.REVIEW]
    this_round = Task.objects.filter(round=OuterRef(OuterRef("round")), stage__in=stages, **item)
    at_another_stage = Q(answer__isnull=False) & ~Q(task__stage=stage)
    return Assignment.objects.filter(Q(task=OuterRef("pk"), state__in=states) | at_another_stage, task__in=this_round)
