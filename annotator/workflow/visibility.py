"""Blindness: the one place that decides whose answers a person may see."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.projects.models import Member, Role
from annotator.workflow.models import OPEN, Assignment, Reason, Task, TaskState
from annotator.workflow.stages import BLIND_STAGES


def visible_answers(
    viewer: Member,
    among: Q | None = None,
    *,
    deciding: Task | None = None,
    in_totals: bool = False,
    in_pilot: bool = False,
    with_set_aside: bool = False,
) -> QuerySet[Assignment]:
    """Everyone sees their own answers. A meta-annotator or admin also sees those on items that are not open.

    `among`           narrows the question to a few items' answers.
    `deciding`        a task that the viewer was given. At a later stage, they see the answers that led to it.
    `in_totals`       for figures over many items. These may count open ones that the viewer cannot be given.
    `in_pilot`        for comparing a finished pilot post, which every member may do.
    `with_set_aside`  adds the answers that no longer count.
    """
    if with_set_aside:
        answers = Assignment.objects.filter(state=Assignment.State.SUBMITTED).exclude(task__state=TaskState.CHECK)
    else:
        answers = Assignment.objects.votes()
    answers = answers.filter(among or Q())

    if deciding:
        if deciding.rules.blind:
            return answers.none()
        earlier_tasks = deciding.on_same_item().filter(round=deciding.round, pk__lt=deciding.pk)
        return answers.filter(task__in=earlier_tasks)
    if in_pilot:
        answers = answers.filter(task__reason=Reason.PILOT)
    elif not viewer.oversees:
        return answers.filter(member=viewer)

    if among:
        # Given the project as a plain condition, SQLite would start from all of its tasks instead of those few.
        answers = answers.filter(Exists(viewer.project.members.filter(pk=OuterRef("member"))))
    else:
        answers = answers.filter(task__project=viewer.project)
    if in_totals and not viewer.has_role(Role.ANNOTATOR):
        return answers

    on_item_or_its_post = Q(mention=OuterRef("task__mention")) | Q(mention=None)
    open_tasks = Task.objects.filter(on_item_or_its_post, post=OuterRef("task__post"), state__in=OPEN)
    if in_totals:
        open_tasks = open_tasks.filter(stage__in=BLIND_STAGES)
    return answers.filter(Q(member=viewer) | ~Exists(open_tasks))
