"""What imported posts and labels become."""

import json
import time
from collections import defaultdict
from datetime import datetime
from typing import Any, cast

from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from annotator.assignments.models import Assignment, Reason, Stage, Task, TaskState
from annotator.assignments.queue import close, label_rank, new_task
from annotator.labeling.services import annotation
from annotator.posts import signals
from annotator.posts.bulk import among, insert_like
from annotator.posts.chunks import Chunk, Held, Labelled
from annotator.posts.mentions import new_mention, set_mentions, undecide_post
from annotator.posts.models import Addition, Mention, Post, Suggestion
from annotator.projects.models import Member, Project
from annotator.workflow import transitions
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.history import current_tasks
from modelserver.spans import Span, load_spans

Kind = Addition.Kind


@receiver(signals.posts_queued)
def _queue(project: Project, posts: list[Held], **_: Any) -> None:
    rows = [(p.pk, p.event_id, p.lang, p.sample, label_rank(project, cast(Post, p))) for p in posts]
    insert_like(new_task(project, Stage.LABEL, Post()), ["post_id", "event_id", "lang", "sample", "rank"], rows)


@receiver(signals.labels_imported)
def _label(chunk: Chunk, labelled: Labelled, **_: Any) -> None:
    {"suggest": _suggest, "gold": _decide, "annotations": _annotate}[chunk.options.labels](chunk, labelled)


def _suggest(chunk: Chunk, labelled: Labelled) -> None:
    # An empty suggestion would only keep the model's away.
    marked = [(post, row, marks) for post, row in labelled if not post.decided_at and (marks := row.marks)]
    present = Suggestion.objects.filter(pk__in=among([post.pk for post, _, _ in marked]))
    earlier = {suggestion.pk: suggestion for suggestion in present}
    Suggestion.objects.filter(pk__in=earlier).exclude(source=Suggestion.IMPORTED).delete()
    rows = []
    for post, row, marks in marked:
        old = earlier.get(post.pk)
        if old is None or old.source != Suggestion.IMPORTED:
            rows.append((post.pk, json.dumps([{"start": m.start, "end": m.end, "type": m.type} for m in marks])))
            chunk.added(post, Kind.SUGGESTION)
        elif load_spans(old.spans) != [mark.span for mark in marks]:
            chunk.note("conflicts", row, "The post has other imported suggestions, which stay.")
    insert_like(Suggestion(source=Suggestion.IMPORTED), ["post_id", "spans"], rows)


def _decide(chunk: Chunk, labelled: Labelled) -> None:
    posts = Post.objects.in_bulk([post.pk for post, _ in labelled])
    current: dict[int, list[Span]] = defaultdict(list)
    for mention in Mention.objects.current().filter(post__in=posts).order_by("start"):
        current[mention.post_id].append(mention.span)
    answered = set(Assignment.objects.votes().filter(task__post__in=posts).values_list("task__post", flat=True))
    decided, mentions = [], []
    for held, row in labelled:
        post, spans = posts[held.pk], [mark.span for mark in row.marks]
        if post.decided_at:
            if spans != current[post.pk]:
                chunk.note("conflicts", row, "The post is decided already, with other mentions, which stay.")
        elif post.pk in answered or current[post.pk]:
            chunk.note("conflicts", row, "People are labelling or reviewing the post, and their work stays.")
        else:
            decided.append(post.pk)
            mentions += [new_mention(post, span, Post.DecidedBy.IMPORT) for span in spans]
            chunk.added(held, Kind.DECISION)
    unneeded = Task.objects.filter(post__in=decided, mention=None).exclude(state=TaskState.CHECK)
    close(unneeded)
    unneeded.filter(state=TaskState.SEALED).update(state=TaskState.WITHDRAWN)
    Post.objects.filter(pk__in=decided).update(decided_at=timezone.now(), decided_by=Post.DecidedBy.IMPORT)
    names = ["post_id", "event_id", "start", "end", "type", "key", "stem"]
    rows = [[getattr(mention, name) for name in names] for mention in mentions]
    insert_like(Mention(made_by=Post.DecidedBy.IMPORT), names, rows)


def _annotate(chunk: Chunk, labelled: Labelled) -> None:
    project, now = chunk.project, timezone.now()
    members = _members(project, {name: None for _, row in labelled for name in row.labels})
    found = Task.objects.filter(post__in=[post.pk for post, _ in labelled], stage__in=[Stage.LABEL, Stage.REVIEW])
    tasks: dict[int, Task] = {}
    given: dict[tuple[int, int], Any] = {}
    for task in found.order_by("pk").select_related("post").prefetch_related("assignments"):
        if task.is_open:
            tasks[task.post_id] = task
        given |= {(task.post_id, theirs.member_id): theirs.answer for theirs in task.assignments.all()}
    new: list[tuple[Held, Assignment]] = []
    for post, row in labelled:
        last = tasks.get(post.pk)
        free = _free_slots(last) if last and last.stage == Stage.LABEL and last.is_open else []
        for name, marks in row.labels.items():
            member, answer = members[name], annotation(mark.span for mark in marks)
            if (post.pk, member.pk) in given:
                if given[post.pk, member.pk] != answer:
                    chunk.note("conflicts", row, f"“{name}” has another annotation of this post, which stays.")
            elif last and free:
                times = {"leased_at": now, "expires_at": now, "submitted_at": now}
                vote = Assignment(task=last, member=member, slot=free.pop(0), answer=answer, version=1, **times)
                vote.state, last.state = Assignment.State.SUBMITTED, TaskState.STARTED if free else TaskState.FULL
                new.append((post, vote))
            else:
                chunk.note("conflicts", row, f"The post needs no more annotators, so “{name}” was left out.")
    Assignment.objects.bulk_create(vote for _, vote in new)
    for post, vote in new:
        chunk.added(post, Kind.ANNOTATION, vote.pk)
    changed = {vote.task for _, vote in new}
    for state in (TaskState.STARTED, TaskState.FULL):
        Task.objects.filter(pk__in=[t.pk for t in changed if t.state == state]).update(state=state, rank=time.time())
    for task in sorted(changed, key=lambda task: task.pk):
        if task.state == TaskState.FULL or task.decided_before:
            task.post.project = project
            settle_post(task.post)


def _members(project: Project, names: dict[str, None]) -> dict[str, Member]:
    """They have no role, so that nobody counts on them for the work that is left."""
    members = {member.name: member for member in project.members.filter(kind=Member.Kind.IMPORTED, name__in=names)}
    new = [Member(project=project, name=name, kind=Member.Kind.IMPORTED) for name in names if name not in members]
    return members | {member.name: member for member in Member.objects.bulk_create(new)}


def _free_slots(task: Task) -> list[int]:
    """A lease that has run out gives up its slot, as it would to a person."""
    taken = set()
    for theirs in task.assignments.all():
        if theirs.state == Assignment.State.LEASED and theirs.expires_at <= timezone.now():
            lease = Assignment.objects.filter(pk=theirs.pk, expires_at=theirs.expires_at)
            if lease.update(state=Assignment.State.LAPSED, slot=None):
                task.state = TaskState.STARTED
                task.save(update_fields=["state"])
                continue
        taken.add(theirs.slot)
    return [slot for slot in range(task.slots) if slot not in taken]


@receiver(signals.posts_worked_on)
def _worked_on(posts: list[int], since: datetime, **_: Any) -> set[int]:
    answers = Assignment.objects.filter(task__post__in=posts, submitted_at__gte=since)
    return set(answers.exclude(member__kind=Member.Kind.IMPORTED).values_list("task__post", flat=True))


@receiver(signals.labels_undone)
def _undo(project: Project, additions: QuerySet[Addition], **_: Any) -> None:
    suggested = additions.filter(kind=Kind.SUGGESTION).values("post")
    Suggestion.objects.filter(post__in=suggested, source=Suggestion.IMPORTED).delete()
    gold = additions.filter(kind=Kind.DECISION).values("post")
    for post in project.posts.filter(pk__in=gold):
        _undo_gold(post)

    votes = Assignment.objects.filter(pk__in=additions.filter(kind=Kind.ANNOTATION).values("ref"))
    tasks = list(Task.objects.filter(assignments__in=votes).distinct().select_related("post__project"))
    votes.delete()
    for task in tasks:
        _undo_annotations(task)


def _undo_gold(post: Post) -> None:
    undecide_post(post)
    set_mentions(post, [], Post.DecidedBy.IMPORT)
    tasks = current_tasks(post)
    if tasks and tasks[0].stage == Stage.LABEL:
        transitions.wait_at(tasks[0], tasks)
    else:
        transitions.withdraw_all(tasks)
        new_task(post.project, Stage.LABEL, post).save()


def _undo_annotations(task: Task) -> None:
    post = task.post
    # The imported annotations were what completed the task, unless it has also lost an answer that was set aside.
    if not any(assignment.is_set_aside for assignment in task.assignments.all()):
        task.decided_before = False
        task.disputes = ""
    if task.reason != Reason.PILOT:
        task.rank = label_rank(post.project, post)
    task.save(update_fields=["decided_before", "disputes", "rank"])
    settle_post(post)
    if not post.decided_at:
        # A mention that nobody has worked on goes with the annotations that made it.
        worked_on = Q(tasks__assignments__answer__isnull=False) | Q(links__isnull=False) | Q(made_by=Mention.CORRECTION)
        kept = post.mentions.current().filter(worked_on)
        set_mentions(post, [mention.span for mention in kept], Post.DecidedBy.IMPORT)
