"""A worker's way through a study, from consent to their code."""

import secrets
from statistics import fmean
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.crowd.models import Counts, Participant, Step, Study
from annotator.crowd.qualification import marks_of
from annotator.crowd.recruiting import is_open, note_recruiting
from annotator.crowd.suspension import pause
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Role, User, lock_project
from annotator.projects.tokens import digest
from annotator.workflow.leases import give_up_leases
from annotator.workflow.offers import count_waiting

# No team member's name can hold a colon.
WORKER_PREFIX = "crowd:"
# However small their batch, a worker may skip this many items.
SKIPS_ALLOWED = 10


def worker_name(ticket: str) -> str:
    """A worker's account is named after a secret that only their browser has."""
    return WORKER_PREFIX + digest(ticket)


def sign_out_everywhere(worker: User) -> None:
    """Before a worker moves to another browser. Neither the old one's session nor its secret leads to them any more."""
    worker.username = worker_name(secrets.token_hex(24))
    worker.set_unusable_password()
    worker.save(update_fields=["username", "password"])


@transaction.atomic
def join(study: Study, username: str, external_id: str, **platform: Any) -> Participant:
    """Record consent. The same account joins once however often it asks."""
    project = lock_project(study.project)
    everyone = Participant.objects.filter(study__project=project)
    own = everyone.filter(member__user__username=username)
    if participant := own.filter(study=study).first():
        return participant
    if not is_open(study):
        raise Conflict(_("This study is taking no more people."))
    if everyone.filter(external_id__iexact=external_id).exclude(member__user__username=username).exists():
        raise Conflict(
            _("This ID has taken part in another browser. Open the link there, or ask the researcher for a new link.")
        )
    if unfinished := own.filter(ended_at=None).first():
        if not unfinished.study.paused:
            raise Conflict(_("Please finish the other study that you have started here first."))
        _end(unfinished, Step.NO_WORK)
    user, _new = User.objects.get_or_create(username=username, defaults={"password": "!"})
    fields = {"kind": Member.Kind.CROWD, "roles": [Role.ANNOTATOR]}
    member, _new = Member.objects.get_or_create(project=project, user=user, defaults=fields)
    # Their id on the platform stays out of the name, which other pages and files show.
    member.name = f"worker-{member.pk}"
    member.languages = study.languages
    member.countries = study.countries
    member.save()
    participant = Participant.objects.create(study=study, member=member, external_id=external_id, **platform)
    if member.paused or member.removed:
        _end(participant, Step.SCREENED_OUT)
    note_recruiting(project)
    return participant


def move(participant: Participant, step: str, **fields: Any) -> None:
    """If two tabs move someone on from the same step, only the first has an effect."""
    Participant.objects.filter(pk=participant.pk, step=participant.step).update(step=step, **fields)
    participant.refresh_from_db(fields=["step", *fields])


def skipped_too_much(participant: Participant, counts: Counts) -> bool:
    """Skipping is no way to read the whole corpus, or to pick out the easy items."""
    return counts.skipped - participant.skips_forgiven >= max(SKIPS_ALLOWED, participant.items_wanted)


def advance(participant: Participant, has_work: bool) -> None:
    """Move someone who is at work on to their next step or their end, if they have nothing left to do."""
    member = participant.member
    study = participant.study
    counts = participant.counts()
    if participant.step == Step.BATCH and counts.done >= study.items:
        _end(participant, Step.COMPLETED)
    elif member.paused or member.removed:
        _end(participant, Step.STOPPED)
    elif study.paused or has_work:
        return
    elif participant.step == Step.BATCH:
        _end(participant, _early_end(participant, counts))
    elif not count_waiting(member, study.stage, 1):
        _end(participant, Step.NO_WORK)
    else:
        _qualify(participant, counts)


def _early_end(participant: Participant, counts: Counts) -> Step:
    if skipped_too_much(participant, counts):
        return Step.STOPPED
    return Step.RAN_OUT if counts.done else Step.NO_WORK


def _qualify(participant: Participant, counts: Counts) -> None:
    """A skipped question is replaced by another, and has no score. With no questions to ask, everyone passes."""
    skipped = counts.skipped - participant.skips_forgiven
    # Where the questions ran out, those that were answered must be at least half of those that were put.
    if counts.done < min(skipped, participant.study.questions):
        _end(participant, Step.STOPPED)
        pause(participant.member, _("You skipped too many of the questions."))
        return
    scores = list(marks_of(participant).values_list("score", flat=True))
    score = round(fmean(scores), 9) if scores else None
    if score is None or score >= participant.study.pass_mark:
        move(participant, Step.BATCH, qualification=score, started_at=timezone.now(), skips_forgiven=0)
    else:
        _end(participant, Step.SCREENED_OUT, qualification=score)
        pause(participant.member, _("You did not pass the qualification."))


def _end(participant: Participant, step: Step, **fields: Any) -> None:
    move(participant, step, ended_at=timezone.now(), **fields)
    if participant.step == step:
        participant.note_code(participant.study.code_for(step))
    give_up_leases(participant.member)
    note_recruiting(participant.study.project)
