"""Pausing a person, letting them go on, and setting their work aside."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from annotator.assignments.leases import give_up_leases
from annotator.crowd.models import SetAside, Step
from annotator.jobs.models import Job
from annotator.jobs.services import start
from annotator.projects.errors import Conflict
from annotator.projects.models import Member

BY_AN_ADMIN = gettext_noop("An admin has paused your work.")


def pause(member: Member, why: str) -> None:
    member.paused = why
    member.save(update_fields=["paused"])
    give_up_leases(member)


@transaction.atomic
def resume(member: Member) -> None:
    """With a clean slate, or their next check would pause them again. A worker takes up their batch."""
    if SetAside.objects.filter(member=member).exists():
        raise Conflict(f"{member}’s work is set aside. Undo that first.")
    member.paused = ""
    member.save(update_fields=["paused"])
    member.marks.update(counts=False)
    last = member.participations.order_by("pk").last()
    if last and last.step in (Step.STOPPED, Step.SCREENED_OUT):
        # Someone who was turned away at the door has still to read and practise.
        tested = last.started_at or last.qualification is not None
        last.step, last.ended_at = Step.BATCH if tested else Step.GUIDELINES, None
        last.started_at = last.started_at or (timezone.now() if tested else None)
        last.save()


def set_aside(member: Member, by: Member | None = None) -> Job:
    with transaction.atomic():
        SetAside.objects.get_or_create(member=member, defaults={"paused_before": member.paused})
        job = start("set_aside", member.project, {"member": member.pk}, by)
    pause(member, member.paused or BY_AN_ADMIN)
    return job


@transaction.atomic
def undo_set_aside(member: Member, by: Member | None = None) -> Job:
    if record := SetAside.objects.filter(member=member).first():
        member.paused = record.paused_before
        member.save(update_fields=["paused"])
        record.delete()
    return start("set_aside", member.project, {"member": member.pk}, by)
