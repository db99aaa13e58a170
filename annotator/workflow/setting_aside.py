"""Taking one answer out of an item's votes, and putting it back. The answer itself is never touched."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.assignments.leases import lock
from annotator.assignments.models import Assignment, Reason, Task, TaskState
from annotator.posts.models import Post
from annotator.projects.models import Member
from annotator.workflow.deciding import settle
from annotator.workflow.deciding_mentions import has_gold_link
from annotator.workflow.deciding_posts import settle_post

State = Assignment.State


def answers_set_aside(member: Member) -> QuerySet[Assignment]:
    return member.assignments.filter(state=State.SUBMITTED, slot=None).exclude(task__state=TaskState.CHECK)


@transaction.atomic
def take_out(member: Member, assignment_id: int) -> None:
    task = _locked_task(member, assignment_id)
    vote = Assignment.objects.votes().filter(pk=assignment_id)
    if task and vote.update(slot=None, set_aside_at=timezone.now()):
        _settle(task)


@transaction.atomic
def put_back(member: Member, assignment_id: int) -> None:
    """The answer stays out where someone else has answered in its place, since no item gets an extra vote."""
    task = _locked_task(member, assignment_id)
    answer = answers_set_aside(member).filter(pk=assignment_id).first()
    if task is None or answer is None or _was_decided_without(answer, task):
        return
    slot = _slot_for_answer(task)
    if slot is not None:
        answer.slot = slot
        answer.set_aside_at = None
        answer.save(update_fields=["slot", "set_aside_at"])
        _settle(task)


def _locked_task(member: Member, assignment_id: int) -> Task | None:
    """None if an admin has deleted the post."""
    task = Task.objects.filter(assignments=assignment_id).first()
    if task is None or not lock(task, member.project):
        return None
    return Task.objects.select_related("post__project", "mention").get(pk=task.pk)


def _settle(task: Task) -> None:
    if task.corrected:
        # A correction cannot be taken back without losing the work done since, so a reviewer looks at the post.
        settle_post(task.post)
    else:
        settle(task)


def _was_decided_without(answer: Assignment, task: Task) -> bool:
    """Whether the answer's task was withdrawn, and an import or other people then decided the item."""
    if task.state != TaskState.WITHDRAWN:
        return False
    if task.mention is None:
        is_decided = task.post.decided_at is not None
        is_gold = task.post.decided_by == Post.DecidedBy.IMPORT and task.reason != Reason.SET_ASIDE
    else:
        links = list(task.mention.links.current())
        is_decided = bool(links)
        is_gold = has_gold_link(links)
    since = answer.set_aside_at or answer.submitted_at
    newer_votes = Assignment.objects.votes().filter(task__in=task.on_same_item(), submitted_at__gt=since)
    return is_gold or (is_decided and newer_votes.exists())


def _slot_for_answer(task: Task) -> int | None:
    """A free slot, or else that of the newest lease: an answer is worth more than a lease."""
    taken = set(task.assignments.values_list("slot", flat=True))
    for slot in range(task.slots):
        if slot not in taken:
            return slot
    leases = task.assignments.filter(state=State.LEASED)
    lease = leases.order_by("leased_at").last()
    if lease is None:
        return None
    leases.filter(pk=lease.pk).update(state=State.LAPSED, slot=None)
    return lease.slot
