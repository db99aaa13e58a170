"""Taking a person's answers out of their items' votes, and putting them back. The answers themselves never change."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.posts.models import Post
from annotator.projects.models import Member
from annotator.workflow.deciding import settle
from annotator.workflow.deciding_posts import settle_post
from annotator.workflow.items import Item, lock_item_of, read_item
from annotator.workflow.models import Assignment, Link, Reason, Task, TaskState
from annotator.workflow.transitions import lapse


def answers_set_aside(member: Member) -> QuerySet[Assignment]:
    answers = member.assignments.filter(state=Assignment.State.SUBMITTED, slot=None)
    return answers.exclude(task__state=TaskState.CHECK)


@transaction.atomic
def take_out(member: Member, task: Task) -> None:
    item = lock_item_of(task, member.project)
    vote = item and item.assignment_of(member.pk, task)
    if not item or not vote or not vote.is_vote:
        return
    vote.slot = None
    vote.set_aside_at = timezone.now()
    vote.save(update_fields=["slot", "set_aside_at"])
    _settle(item, vote.task)


@transaction.atomic
def put_back(member: Member, task: Task) -> None:
    """The answer stays out where someone else has answered in its place, since no item gets an extra vote."""
    item = lock_item_of(task, member.project)
    answer = item and item.assignment_of(member.pk, task)
    if not item or not answer or not answer.is_set_aside or _was_decided_without(item, answer):
        return
    leases = item.leases_on(task)
    if leases and not item.free_slots(answer.task):
        # An answer is worth more than a lease.
        lapse(leases[-1])
    free_slots = item.free_slots(answer.task)
    if free_slots:
        answer.slot = free_slots[0]
        answer.set_aside_at = None
        answer.save(update_fields=["slot", "set_aside_at"])
        _settle(item, answer.task)


def _settle(item: Item, task: Task) -> None:
    if task.corrected:
        # A correction cannot be taken back without losing the work done since, so a reviewer looks at the post.
        settle_post(read_item(item.post))
    else:
        settle(item)


def _was_decided_without(item: Item, answer: Assignment) -> bool:
    """Whether other people corrected the mention, or they or an import decided the item at another task."""
    task = answer.task
    if task.corrected and answer.set_aside_at and task.closed_at:
        return answer.set_aside_at < task.closed_at
    if task.state != TaskState.WITHDRAWN:
        return False

    if item.mention:
        link = Link.objects.current().filter(mention=item.mention).first()
        is_decided = link is not None
        is_gold = link is not None and link.is_gold
    else:
        is_decided = item.post.decided_at is not None
        is_gold = item.post.decided_by == Post.DecidedBy.IMPORT and task.reason != Reason.SET_ASIDE
    since = answer.set_aside_at or answer.submitted_at
    newer_votes = Assignment.objects.votes().filter(task__in=list(item.tasks), submitted_at__gt=since)
    return is_gold or (is_decided and newer_votes.exists())
