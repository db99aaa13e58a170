"""Giving a person their next item: one that they hold, a check question, or a new lease."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.crowd.check_questions import check_in_place_of
from annotator.database import lock_row
from annotator.posts.models import Suggestion
from annotator.projects.models import Member
from annotator.workflow import leases
from annotator.workflow.leases import Shown
from annotator.workflow.models import Assignment, Task
from annotator.workflow.offers import NoWork, next_offer
from annotator.workflow.stages import Stage


def next_assignment(member: Member, stages: Sequence[str], ahead: bool = False) -> Assignment:
    """The member's oldest lease in these stages, or with `ahead` the one after it. Raises NoWork."""
    if member.paused:
        raise NoWork(_(member.paused))
    wanted = 1 if ahead else 0
    while True:
        # A turn of this loop locks one post at most, so two people who ask at once cannot deadlock.
        with transaction.atomic():
            # So that two of a person's requests do not each take a lease.
            lock_row(Member, member.pk)
            held = leases.held_leases(member, stages)
            if len(held) > wanted:
                lease = _renew(held[wanted], member)
            else:
                lease = _new_lease(member, stages)
        if lease and len(held) >= wanted:
            lease.member = member
            return lease


def _new_lease(member: Member, stages: Sequence[str]) -> Assignment | None:
    """None if someone else took the task first."""
    offer = next_offer(member, stages)
    if check := check_in_place_of(offer.task, member):
        return leases.lease_check(check.task, member, check.shown | _guidelines(member))
    if offer.is_stranded:
        return leases.lease_next_stage(offer.task, member, _guidelines(member))
    return leases.lease(offer.task, member, _guidelines(member) | _suggestions(offer.task))


def _renew(lease_id: int, member: Member) -> Assignment | None:
    """The guidelines and the suggestions may have changed since the lease was taken."""
    lease = leases.renew(lease_id, member.project)
    if lease is None:
        return None
    shown = lease.shown | _guidelines(member)
    # What a check question suggests was settled when it was leased.
    if lease.task.stage == Stage.LABEL and not lease.task.is_check:
        shown = _guidelines(member) | _suggestions(lease.task)
    leases.note_shown(lease, shown)
    return lease


def _guidelines(member: Member) -> Shown:
    return {"guidelines": member.project.guidelines_version}


def _suggestions(task: Task) -> Shown:
    if task.stage != Stage.LABEL or task.unaided:
        return {}
    for spans, source in Suggestion.objects.filter(post=task.post_id).values_list("spans", "source"):
        return {"suggestions": spans, "source": source}
    return {}
