"""Merging one type into another, wherever it occurs."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Contains
from django.utils import timezone

from annotator.posts.locks import lock_posts
from annotator.posts.models import Mention, Post, Suggestion
from annotator.posts.windows import windows
from annotator.projects.guidelines import note_type_change
from annotator.projects.models import Project, lock_project
from annotator.workflow.deciding import settle
from annotator.workflow.items import Item, read_item
from annotator.workflow.models import Assignment, FormerType, Task
from annotator.workflow.retyping import retyped
from modelserver.progress import Progress
from modelserver.slicing import slices

POSTS_A_TRANSACTION = 50


def merge_types(project: Project, source: str, target: str, source_name: str, progress: Progress) -> int:
    """Returns how many posts were changed. It can be run again after a crash."""
    if target not in project.types_by_code:
        raise ValidationError(f"The project no longer has the type {target}.")
    _redirect_code(project, source, target)
    changed = _retype_everywhere(project, source, target, source_name, progress)
    _remove_type(project, source, target)
    # Until the type went, an import or a model could still put it on posts that had been passed.
    return changed + _retype_everywhere(project, source, target, source_name, progress)


def holds_type(json_field: str, code: str) -> Contains:
    """A condition that is true of all JSON with a span of the type, and of little else."""
    return Contains(Cast(json_field, TextField()), f'"{code}"')


@transaction.atomic
def _redirect_code(project: Project, source: str, target: str) -> None:
    """From now on, an answer from a page that still has the old type is stored with the new one."""
    merged = {source: target}
    for old, new in lock_project(project).merged_types.items():
        merged[old] = target if new == source else new
    project.merged_types = merged
    project.save(update_fields=["merged_types"])


@transaction.atomic
def _remove_type(project: Project, source: str, target: str) -> None:
    old = project.types.filter(code=source).first()
    if old is None:
        return
    kept = project.types.get(code=target)
    kept.levels += [level for level in old.levels if level not in kept.levels]
    kept.save(update_fields=["levels"])
    old.delete()
    note_type_change(project, f"The type “{old.name}” was merged into “{kept.name}”.")


def _retype_everywhere(project: Project, source: str, target: str, source_name: str, progress: Progress) -> int:
    changed = 0
    for posts in windows(project.posts.all()):
        post_ids = _posts_with_type(posts, source).values_list("pk", flat=True)
        for batch in slices(post_ids, POSTS_A_TRANSACTION):
            changed += _retype_posts(batch, source, target, source_name)
            progress(0, 0, f"{changed:,} posts retyped")
    return changed


def _posts_with_type(posts: QuerySet[Post], code: str) -> QuerySet[Post]:
    mentions = Mention.objects.filter(post=OuterRef("pk"), type=code)
    suggestions = Suggestion.objects.filter(holds_type("spans", code), post=OuterRef("pk"))
    answers = Assignment.objects.filter(
        holds_type("answer", code) | holds_type("shown", code), task__post=OuterRef("pk")
    )
    return posts.filter(Exists(mentions) | Exists(suggestions) | Exists(answers))


@transaction.atomic
def _retype_posts(post_ids: list[int], source: str, target: str, source_name: str) -> int:
    posts = {post.pk: post for post in lock_posts(post_ids)}
    changed: set[int] = set()

    # A mention is retyped in place, so that it keeps its link.
    mentions = Mention.objects.filter(post__in=posts, type=source)
    changed.update(mention.post_id for mention in mentions)
    FormerType.objects.bulk_create(FormerType(mention=mention, name=source_name) for mention in mentions)
    mentions.update(type=target)

    for suggestion in Suggestion.objects.filter(post__in=posts):
        spans = retyped(suggestion.spans, {source: target})
        if spans != suggestion.spans:
            Suggestion.objects.filter(pk=suggestion.pk, spans=suggestion.spans).update(spans=spans)
            changed.add(suggestion.pk)

    tasks = set()
    for assignment in Assignment.objects.filter(task__post__in=posts).select_related("task"):
        if _retype_assignment(assignment, source, target, source_name):
            changed.add(assignment.task.post_id)
            tasks.add(assignment.task)

    # A dispute between the two types is no dispute now. One that someone is deciding is left to them.
    for task in sorted(tasks, key=lambda task: task.pk):
        if task.is_check or task.corrected:
            continue
        item = read_item(posts[task.post_id], task.mention_id)
        if not _is_held_at_later_stage(item, task):
            settle(item)
    return len(changed)


def _retype_assignment(assignment: Assignment, source: str, target: str, source_name: str) -> bool:
    answer = retyped(assignment.answer, {source: target})
    shown = retyped(assignment.shown, {source: target})
    if (answer, shown) == (assignment.answer, assignment.shown):
        return False
    if assignment.answer:
        at = (assignment.submitted_at or timezone.now()).isoformat()
        before = {"at": at, "answer": assignment.answer, "shown": assignment.shown, "merged": source_name}
        assignment.earlier.append(before)
    assignment.answer = answer
    assignment.shown = shown
    assignment.save(update_fields=["answer", "shown", "earlier"])
    return True


def _is_held_at_later_stage(item: Item, task: Task) -> bool:
    now = timezone.now()
    for assignment in item.assignments:
        if assignment.task_id > task.pk and assignment.is_lease and assignment.expires_at > now:
            return True
    return False
