"""Merging one type into another, wherever it occurs."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.assignments.models import Assignment, Task, TaskState
from annotator.dashboards.batches import windows
from annotator.dashboards.models import FormerType
from annotator.dashboards.search import holds_type
from annotator.dashboards.snapshots import outdate
from annotator.jobs.models import Job
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Mention, Post, Suggestion
from annotator.projects.models import Project
from annotator.projects.services import note_type_change
from annotator.slicing import slices
from annotator.workflow.deciding import settle
from annotator.workflow.retyping import retyped


def merge_types(job: Job) -> dict[str, Any]:
    project, source, target = job.project, job.args["source"], job.args["target"]
    if target not in project.types_by_code:
        raise ValidationError(f"The project no longer has the type {target}.")
    _redirect_code(project, source, target)
    changed = _retype_everywhere(job)
    with transaction.atomic():
        if old := project.types.filter(code=source).first():
            kept = project.types.get(code=target)
            kept.levels = list(dict.fromkeys([*kept.levels, *old.levels]))
            kept.save(update_fields=["levels"])
            old.delete()
            note_type_change(project, f"The type “{old.name}” was merged into “{kept.name}”.")
    # Until the type went, an import or a model could still put it on posts that had been passed.
    changed += _retype_everywhere(job)
    outdate(project)
    return {"posts": changed}


@transaction.atomic
def _redirect_code(project: Project, source: str, target: str) -> None:
    """From now on, an answer from a page that still has the old type is stored with the new one."""
    locked = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    merged = {source: target}
    for old, new in locked.merged_types.items():
        merged[old] = target if new == source else new
    project.merged_types = merged
    project.save(update_fields=["merged_types"])


def _retype_everywhere(job: Job) -> int:
    source, changed = job.args["source"], 0
    for posts in windows(job.project.posts.all()):
        for ids in slices(list(_holding(posts, source).values_list("pk", flat=True)), 50):
            changed += _retype_posts(ids, source, job.args["target"], job.args["name"])
            job.report(0, 0, f"{changed:,} posts retyped")
    return changed


def _holding(posts: QuerySet[Post], code: str) -> QuerySet[Post]:
    answers = Assignment.objects.filter(task__post=OuterRef("pk"))
    return posts.filter(
        Exists(Mention.objects.filter(post=OuterRef("pk"), type=code))
        | Exists(Suggestion.objects.filter(holds_type("spans", code), post=OuterRef("pk")))
        | Exists(answers.filter(holds_type("answer", code) | holds_type("shown", code)))
    )


@transaction.atomic
def _retype_posts(ids: Sequence[int], source: str, target: str, name: str) -> int:
    list(lock_posts(ids).values_list("pk"))
    changed = set()

    mentions = Mention.objects.filter(post__in=ids, type=source)
    changed.update(mention.post_id for mention in mentions)
    FormerType.objects.bulk_create(FormerType(mention=mention, name=name) for mention in mentions)
    mentions.update(type=target)

    for suggestion in Suggestion.objects.filter(post__in=ids):
        spans = retyped(suggestion.spans, {source: target})
        if spans != suggestion.spans:
            Suggestion.objects.filter(pk=suggestion.pk, spans=suggestion.spans).update(spans=spans)
            changed.add(suggestion.pk)

    tasks = set()
    for assignment in Assignment.objects.filter(task__post__in=ids).select_related("task"):
        if _retype_assignment(assignment, source, target, name):
            changed.add(assignment.task.post_id)
            tasks.add(assignment.task_id)

    # A dispute between the two types is no dispute now. One that someone is deciding is left to them.
    for task_id in sorted(tasks):
        task = Task.objects.select_related("post__project").get(pk=task_id)
        if not task.is_check and not task.corrected and not _is_being_decided(task):
            settle(task)
    return len(changed)


def _retype_assignment(assignment: Assignment, source: str, target: str, name: str) -> bool:
    answer = retyped(assignment.answer, {source: target})
    shown = retyped(assignment.shown, {source: target})
    if (answer, shown) == (assignment.answer, assignment.shown):
        return False
    if assignment.answer:
        at = (assignment.submitted_at or timezone.now()).isoformat()
        assignment.earlier.append({"at": at, "answer": assignment.answer, "shown": assignment.shown, "merged": name})
    assignment.answer = answer
    assignment.shown = shown
    assignment.save(update_fields=["answer", "shown", "earlier"])
    return True


def _is_being_decided(task: Task) -> bool:
    leases = Assignment.objects.filter(state=Assignment.State.LEASED, expires_at__gt=timezone.now())
    return leases.filter(task__in=task.on_same_item().filter(pk__gt=task.pk).exclude(state=TaskState.CHECK)).exists()
