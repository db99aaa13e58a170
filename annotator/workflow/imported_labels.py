"""What an import's posts and labels become, for many posts at once. The caller holds the posts' locks."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from django.utils import timezone

from annotator.gazetteer.search import adopt
from annotator.posts.bulk import insert_like
from annotator.posts.models import Mention, Post
from annotator.projects.models import Member, Project
from annotator.workflow.answers import annotation
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.items import Item, read_post_items
from annotator.workflow.leases import lapse_expired
from annotator.workflow.mentions import new_mention
from annotator.workflow.models import Assignment, Link, Task, TaskState
from annotator.workflow.new_tasks import label_rank, new_task
from annotator.workflow.stages import Stage
from annotator.workflow.transitions import withdraw_open
from modelserver.gazetteer.same_place import same_place
from modelserver.text.spans import Span


class Outcome(Enum):
    ADDED = auto()
    SAME = auto()  # the project has it already
    DIFFERENT = auto()  # the project has something else, which stays
    IN_HAND = auto()  # people are at work on the item
    NO_SLOT = auto()  # the post needs no more annotators


class ImportedAnnotation(NamedTuple):
    post_id: int
    member: Member
    spans: list[Span]


def queue_posts(project: Project, posts: Iterable[Any]) -> None:
    """Put posts before annotators. Each is a Post, or a lighter object with the same fields."""
    rows = [(post.pk, post.event_id, post.lang, post.sample, label_rank(project, post)) for post in posts]
    template = new_task(project, Stage.LABEL, Post())
    insert_like(template, ["post_id", "event_id", "lang", "sample", "rank"], rows)


def decide_as_gold(gold: dict[int, list[Span]]) -> dict[int, Outcome]:
    """Make the spans the mentions of their posts, by id. `add_gold_links` must follow, as it queues the mentions."""
    posts = Post.objects.in_bulk(list(gold))
    current: dict[int, list[Span]] = defaultdict(list)
    for mention in Mention.objects.current().filter(post__in=posts).order_by("start"):
        current[mention.post_id].append(mention.span)
    votes = Assignment.objects.votes().filter(task__post__in=posts)
    answered = set(votes.values_list("task__post", flat=True))

    outcomes = {}
    for post_id, spans in gold.items():
        if posts[post_id].decided_at:
            outcomes[post_id] = Outcome.SAME if spans == current[post_id] else Outcome.DIFFERENT
        elif post_id in answered or current[post_id]:
            outcomes[post_id] = Outcome.IN_HAND
        else:
            outcomes[post_id] = Outcome.ADDED
    decided = [post_id for post_id in gold if outcomes[post_id] == Outcome.ADDED]

    unneeded = Task.objects.filter(post__in=decided, mention=None)
    withdraw_open(unneeded)
    # A task that was stranded or reopened is no more needed than the open one after it.
    unneeded.filter(state__in=[TaskState.SEALED, TaskState.DONE]).update(state=TaskState.WITHDRAWN)
    Post.objects.filter(pk__in=decided).update(decided_at=timezone.now(), decided_by=Post.DecidedBy.IMPORT)

    fields = ["post_id", "event_id", "start", "end", "type", "key", "stem"]
    rows = []
    for post_id in decided:
        for span in gold[post_id]:
            mention = new_mention(posts[post_id], span, Post.DecidedBy.IMPORT)
            rows.append([getattr(mention, name) for name in fields])
    insert_like(Mention(made_by=Post.DecidedBy.IMPORT), fields, rows)
    return outcomes


def add_gold_links(project: Project, mentions: Sequence[Mention], links: Sequence[Link]) -> list[Outcome]:
    """Save those of the unsaved links that nothing stands against, and queue the mentions that have none."""
    post_ids = {mention.post_id for mention in mentions}
    linked = {link.mention_id: link for link in Link.objects.current().filter(mention__post__in=post_ids)}
    votes = Assignment.objects.votes().filter(task__post__in=post_ids)
    judged = set(votes.values_list("task__mention", flat=True))

    outcomes = []
    added = []
    for link in links:
        if link.mention_id in linked:
            outcomes.append(Outcome.SAME if _is_same_place(linked[link.mention_id], link) else Outcome.DIFFERENT)
        elif link.mention_id in judged:
            outcomes.append(Outcome.IN_HAND)
        else:
            outcomes.append(Outcome.ADDED)
            added.append(link)
            linked[link.mention_id] = link
    Link.objects.bulk_create(added)
    adopt(project, [link.toponym for link in added if link.toponym])
    withdraw_open(Task.objects.filter(mention__in=[link.mention_id for link in added]))

    queued = set(Task.objects.filter(post__in=post_ids).values_list("mention", flat=True))
    waiting = [mention for mention in mentions if mention.pk not in linked and mention.pk not in queued]
    Task.objects.bulk_create(new_task(project, Stage.LINK1, mention.post, mention) for mention in waiting)
    return outcomes


def add_annotations(project: Project, annotations: Sequence[ImportedAnnotation]) -> list[Assignment | Outcome]:
    """Give each annotation a free slot of its post. Returns, for each, its vote or why it has none."""
    items = read_post_items(project, {imported.post_id for imported in annotations})
    results = [_vote_for(items[imported.post_id], imported) for imported in annotations]
    votes = Assignment.objects.bulk_create(result for result in results if isinstance(result, Assignment))

    tasks = sorted({vote.task for vote in votes}, key=lambda task: task.pk)
    for task in tasks:
        task.state = TaskState.STARTED if items[task.post_id].free_slots(task) else TaskState.FULL
    for state in (TaskState.STARTED, TaskState.FULL):
        Task.objects.filter(pk__in=[task.pk for task in tasks if task.state == state]).update(
            state=state, rank=time.time()
        )
    for task in tasks:
        if task.state == TaskState.FULL or task.decided_before:
            settle_post(items[task.post_id])
    return results


def _vote_for(item: Item, imported: ImportedAnnotation) -> Assignment | Outcome:
    answer = annotation(imported.spans)
    for earlier in reversed(item.assignments):
        if earlier.member_id == imported.member.pk:
            return Outcome.SAME if earlier.answer == answer else Outcome.DIFFERENT

    open_tasks = [task for task in item.tasks.values() if task.is_open and task.stage == Stage.LABEL]
    if not open_tasks:
        return Outcome.NO_SLOT
    [task] = open_tasks
    if not item.free_slots(task):
        lapse_expired(item, task, most=1)
    free_slots = item.free_slots(task)
    if not free_slots:
        return Outcome.NO_SLOT

    now = timezone.now()
    vote = Assignment(task=task, member=imported.member, slot=free_slots[0], answer=answer, version=1)
    vote.state = Assignment.State.SUBMITTED
    vote.leased_at = vote.expires_at = vote.submitted_at = now
    item.add_assignment(vote)
    return vote


def _is_same_place(one: Link, other: Link) -> bool:
    if one.toponym and other.toponym:
        return same_place(one.toponym, other.toponym)
    return one.toponym_id == other.toponym_id
