"""An event's other mentions of one name, for which a person can answer with one decision."""

from collections.abc import Collection
from typing import Any, cast

from django.db.models import Exists, OuterRef, QuerySet

from annotator.posts.models import Mention, Sample
from annotator.workflow.eligibility import open_to
from annotator.workflow.models import Assignment, Task, TaskState

# More than this many cannot be read with care in one go.
GROUP_LIMIT = 100


def open_namesakes(assignment: Assignment) -> list[Task]:
    """The tasks, at this phase, of the name and its variants that the member could answer too. Started ones first."""
    free = _namesakes(assignment).filter(state__in=[TaskState.NEW, TaskState.STARTED])
    tasks = open_to(assignment.member, assignment.task.stage, free)
    return list(tasks.select_related("mention").order_by("-state", "pk")[:GROUP_LIMIT])


def namesakes_among(assignment: Assignment, mention_ids: Collection[int]) -> QuerySet[Task]:
    """The tasks of those mentions that are namesakes, as the member saw them."""
    tasks = _namesakes(assignment).filter(mention__in=mention_ids)
    shown_at = assignment.shown.get("disputes_shown_at")
    if shown_at and not assignment.answer:
        # An annotator may have changed a judgement since the page showed that dispute.
        newer = Assignment.objects.filter(task__mention=OuterRef("mention"), submitted_at__gt=shown_at)
        tasks = tasks.exclude(Exists(newer.exclude(task=OuterRef("pk"))))
    return tasks


def group_of(assignment: Assignment) -> list[Assignment]:
    """The member's answers on other mentions that were given with this one, and still say what it says."""
    if not assignment.answer or assignment.group != assignment.pk:
        return []
    given_with_it = assignment.member.assignments.filter(
        state=Assignment.State.SUBMITTED, group=assignment.pk, task__mention__event=assignment.task.event_id
    )
    others = given_with_it.exclude(pk=assignment.pk).select_related("task__mention").order_by("task")
    shared = for_namesakes(assignment.answer)
    return [other for other in others if other.answer == shared]


def for_namesakes(judgement: dict[str, Any]) -> dict[str, Any]:
    """How a context helped was judged on the first post alone. Only the event is common to them all."""
    features = {name: helped for name, helped in judgement["features"].items() if name == "event"}
    return judgement | {"features": features}


def _namesakes(assignment: Assignment) -> QuerySet[Task]:
    task = assignment.task
    mention = cast(Mention, task.mention)
    stands_alone = task.is_check or task.sample == Sample.CONTROL or not mention.stem
    if stands_alone or not assignment.member.has_role(task.rules.role):
        return Task.objects.none()
    mentions = Mention.objects.filter(event=task.event_id, stem=mention.stem).exclude(pk=mention.pk)
    tasks = Task.objects.filter(mention__in=mentions, stage=task.stage)
    return tasks.exclude(sample=Sample.CONTROL).exclude(state=TaskState.CHECK)
