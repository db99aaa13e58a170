"""Pausing a person, letting them go on, and setting their work aside."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from annotator.crowd.models import SetAside, Step
from annotator.crowd.recruiting import note_recruiting
from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.projects.errors import Conflict
from annotator.projects.models import Member
from annotator.workflow.leases import give_up_leases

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
    _take_up_study(member, forgive_skips=True)


def set_aside(member: Member, by: Member | None = None) -> Job:
    with transaction.atomic():
        SetAside.objects.get_or_create(member=member, defaults={"paused_before": member.paused})
    # The pause comes first, so that no answer arrives behind the job.
    pause(member, member.paused or BY_AN_ADMIN)
    return start("set_aside", member.project, {"member": member.pk}, by)


@transaction.atomic
def undo_set_aside(member: Member, by: Member | None = None) -> Job:
    if record := SetAside.objects.filter(member=member).first():
        member.paused = record.paused_before
        member.save(update_fields=["paused"])
        record.delete()
        if not member.paused:
            _take_up_study(member, forgive_skips=False)
    return start("set_aside", member.project, {"member": member.pk}, by)


def _take_up_study(member: Member, forgive_skips: bool) -> None:
    """A worker who was stopped or screened out goes on with their last study."""
    participant = member.participations.order_by("pk").last()
    if participant is None or participant.step not in (Step.STOPPED, Step.SCREENED_OUT):
        return
    participant.ended_at = None
    if participant.started_at is None and participant.qualification is None:
        # They have still to be tested, and perhaps to read and practise.
        participant.step = Step.GUIDELINES
    else:
        participant.step = Step.BATCH
        participant.started_at = participant.started_at or timezone.now()
    if forgive_skips:
        participant.skips_forgiven = participant.counts().skipped
    participant.save()
    note_recruiting(member.project)
