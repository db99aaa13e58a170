"""Blindness: the one place that decides whose answers a person may see."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.assignments.models import BLIND_STAGES, EARLIER_STAGES, OPEN, Assignment, Reason, Task, TaskState
from annotator.projects.models import Member, Role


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

    Whoever was given a task of a later stage (`deciding`) sees the answers that led to it, and every member may
    compare those of a finished pilot post (`in_pilot`). Statistics over many items (`in_totals`) may count open ones,
    except those that the viewer could still be given, or change their answer on, as an annotator.
    `among` narrows the question to a few items' answers, and `with_set_aside` adds those that no longer count.
    """
    if deciding and deciding.stage not in EARLIER_STAGES:
        return Assignment.objects.none()
    answers = Assignment.objects.votes()
    if with_set_aside:
        answers = Assignment.objects.filter(state=Assignment.State.SUBMITTED).exclude(task__state=TaskState.CHECK)
    answers = answers.filter(among or Q())
    if deciding:
        return answers.filter(task__in=deciding.on_same_item().filter(round=deciding.round, pk__lt=deciding.pk))
    if in_pilot:
        answers = answers.filter(task__reason=Reason.PILOT)
    elif not viewer.oversees:
        return answers.filter(member=viewer)
    # Given the project as a plain condition, SQLite would start from all of its tasks instead of those few.
    in_project = Exists(viewer.project.members.filter(pk=OuterRef("member")))
    answers = answers.filter(in_project if among else Q(task__project=viewer.project))
    same_item = Q(mention=OuterRef("task__mention")) | Q(mention=None)
    still_open = Task.objects.filter(same_item, post=OuterRef("task__post"), state__in=OPEN)
    if in_totals:
        if not viewer.has_role(Role.ANNOTATOR):
            return answers
        still_open = still_open.filter(stage__in=BLIND_STAGES)
    return answers.filter(Q(member=viewer) | ~Exists(still_open))
