"""Tasks that nobody is left for.

They are worked out when asked for, and never stored. So such a task stays open to anyone who joins before a
meta-annotator or admin takes it up.
"""

from collections import defaultdict

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThanOrEqual
from django.utils import timezone

from annotator.posts.locks import lock_posts
from annotator.posts.models import Post
from annotator.projects.models import Member, Project
from annotator.workflow.eligibility import barring_assignments, ready, served_by
from annotator.workflow.models import Assignment, Task, TaskState
from annotator.workflow.stages import STAGES, Stage, stages_before
from modelserver.slicing import slices

State = Assignment.State


def stranded(project: Project, stage: str) -> QuerySet[Task]:
    """The tasks that neither the team nor a crowd study's workers can take."""
    tasks = beyond_the_team(project, stage)
    for _name, served in expected_from_studies(project, stage):
        tasks = tasks.exclude(served) if served else tasks.none()
    return tasks


def beyond_the_team(project: Project, stage: str) -> QuerySet[Task]:
    """The tasks with a free or expired slot that nobody in the team can take."""
    groups = _groups_serving(project, stage)
    tasks = Task.objects.filter(project=project, stage=stage)

    states = [TaskState.STARTED]
    # New tasks can be very many, so they are looked through only where one could be stranded.
    if not _every_new_task_is_served(project, stage, groups):
        states.append(TaskState.NEW)
    abandoned = full_with_expired_lease(project, stage)
    if abandoned:
        states.append(TaskState.FULL)
        tasks = tasks.filter(~Q(state=TaskState.FULL) | Q(pk__in=abandoned))
    tasks = tasks.filter(state__in=states)

    barring = barring_assignments(project.small_team, stage, [State.SUBMITTED, State.SKIPPED])
    count_people = Func(F("member"), template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    for group in groups:
        barred = Subquery(barring.filter(member__in=group).values(count=count_people))
        all_are_barred = Q(GreaterThanOrEqual(barred, len(group)))
        served = served_by(group[0])
        tasks = tasks.filter(~served | all_are_barred if served else all_are_barred)
    return tasks


def full_with_expired_lease(project: Project, stage: str) -> list[int]:
    """The ids of those tasks. There are few leases at any time, so the query starts from them."""
    expired = Assignment.objects.filter(state=State.LEASED, expires_at__lte=timezone.now())
    rows = expired.values_list("task", "task__project", "task__stage", "task__state")
    return [task_id for task_id, *place in rows if place == [project.pk, stage, TaskState.FULL]]


def expected_from_studies(project: Project, stage: str) -> list[tuple[str, Q]]:
    """The name of each study whose workers may still come, with the tasks that they serve."""
    expected = []
    for study in project.recruiting:
        has_places = study["workers"] is None
        if study["stage"] == stage and (has_places or _any_at_work(study["workers"])):
            worker = Member(project=project, languages=study["languages"], countries=study["countries"])
            expected.append((study["name"], served_by(worker)))
    return expected


def skipped_by_all(project: Project) -> list[int]:
    """The ids of the stranded tasks that someone has skipped."""
    has_skip = Exists(Assignment.objects.filter(task=OuterRef("pk"), state=State.SKIPPED))
    ids: list[int] = []
    for stage in Stage:
        ids += ready(stranded(project, stage), stage).filter(has_skip).values_list("pk", flat=True)
    return sorted(ids)


def offer_skipped_again(project: Project) -> int:
    """Let the people who skipped a stranded task have it once more. Returns how many tasks there were."""
    task_ids = skipped_by_all(project)
    for batch in slices(task_ids):
        with transaction.atomic():
            lock_posts(list(Task.objects.filter(pk__in=batch).values_list("post", flat=True)))
            # A lapsed lease bars nobody, and keeps the reason that was given for the skip.
            Assignment.objects.filter(task__in=batch, state=State.SKIPPED).update(state=State.LAPSED)
    return len(task_ids)


def _groups_serving(project: Project, stage: str) -> list[list[Member]]:
    """The team's members with the stage's role, grouped by what they serve. That keeps a large team's query small."""
    groups = defaultdict(list)
    for member in project.active_team():
        if member.has_role(STAGES[stage].role):
            groups[*member.countries, *member.languages].append(member)
    return list(groups.values())


def _every_new_task_is_served(project: Project, stage: str, groups: list[list[Member]]) -> bool:
    """Whether each event, in each language that it has, is served by someone whom no earlier answer can bar."""
    barring_stages = [] if project.small_team else stages_before(stage)
    unbarred = []
    for group in groups:
        if any(not _has_answered(member, barring_stages) for member in group):
            unbarred.append(group[0])
    for lang, _name in settings.LANGUAGES:
        readers = [member for member in unbarred if member.reads(lang)]
        has_posts = Exists(Post.objects.filter(event=OuterRef("pk"), lang=lang))
        for event in project.events.filter(has_posts):
            if not any(member.serves(event) for member in readers):
                return False
    return True


def _has_answered(member: Member, stages: list[str]) -> bool:
    return bool(stages) and member.assignments.filter(answer__isnull=False, task__stage__in=stages).exists()


def _any_at_work(worker_ids: list[int]) -> bool:
    """Whether any of them holds a lease, or has yet to start. Someone whose leases have expired has left."""
    assignments = Assignment.objects.filter(member=OuterRef("pk"))
    live_leases = assignments.filter(state=State.LEASED, expires_at__gt=timezone.now())
    workers = Member.objects.filter(pk__in=worker_ids, paused="")
    return workers.filter(Exists(live_leases) | ~Exists(assignments)).exists()
