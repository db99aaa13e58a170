"""Merging one type into another, wherever it occurs."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.assignments.answers import decide, taken_up
from annotator.assignments.models import Assignment, Stage, Task, TaskState
from annotator.dashboards.batches import windows
from annotator.dashboards.models import FormerType
from annotator.dashboards.search import holds_type
from annotator.dashboards.snapshots import outdate
from annotator.jobs.models import Job
from annotator.posts.mentions import lock_posts
from annotator.posts.models import Mention, Post, Suggestion
from annotator.slicing import slices


def merge_types(job: Job) -> dict[str, Any]:
    project, source, target = job.project, job.args["source"], job.args["target"]
    if target not in project.types_by_code:
        raise ValidationError(f"The project no longer has the type {target}.")
    changed = _retype_everywhere(job)
    with transaction.atomic():
        if old := project.types.filter(code=source).first():
            kept = project.types.get(code=target)
            kept.levels = list(dict.fromkeys([*kept.levels, *old.levels]))
            kept.save(update_fields=["levels"])
            old.delete()
    # Until the type went, people could still use it on posts that had been passed.
    changed += _retype_everywhere(job)
    outdate(project)
    return {"posts": changed}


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
    def retyped(value: Any) -> Any:
        if isinstance(value, list):
            return [retyped(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value.keys() >= {"start", "end"} and value.get("type") == source:
            return {**value, "type": target}
        return {key: retyped(item) for key, item in value.items()}

    list(lock_posts(ids).values_list("pk"))
    mentions = Mention.objects.filter(post__in=ids, type=source)
    changed = {former.mention.post_id for former in FormerType.objects.bulk_create(
        FormerType(mention=mention, name=name) for mention in mentions
    )}  # fmt: skip
    mentions.update(type=target)
    for suggestion in Suggestion.objects.filter(post__in=ids):
        if (spans := retyped(suggestion.spans)) != suggestion.spans:
            Suggestion.objects.filter(pk=suggestion.pk, spans=suggestion.spans).update(spans=spans)
            changed.add(suggestion.pk)
    for own in Assignment.objects.filter(task__post__in=ids).select_related("task"):
        answer, shown = retyped(own.answer), retyped(own.shown)
        if (answer, shown) != (own.answer, own.shown):
            if own.answer:
                at = (own.submitted_at or timezone.now()).isoformat()
                own.earlier.append({"at": at, "answer": own.answer, "shown": own.shown, "merged": name})
            own.answer, own.shown = answer, shown
            own.save(update_fields=["answer", "shown", "earlier"])
            changed.add(own.task.post_id)
    # A dispute between the two types is no dispute now.
    for task in Task.objects.filter(post__in=changed, post__decided_at=None, stage=Stage.LABEL, state=TaskState.DONE):
        if not taken_up(task):
            decide(task)
    return len(changed)
