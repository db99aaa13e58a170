"""A study, and a participant's way through it."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.leases import NoWork, give_up_leases, next_assignment, waiting
from annotator.crowd.checks import live_checks
from annotator.crowd.models import Counts, Participant, Step, Study
from annotator.crowd.standing import pause
from annotator.projects.errors import Conflict
from annotator.projects.models import Member, Project, Role, User
from annotator.projects.tokens import digest

# No team member's name can hold a colon.
WORKER_PREFIX = "crowd:"
PROLIFIC = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


@transaction.atomic
def save_study(study: Study) -> Study:
    study.full_clean()
    study.save()
    _note_recruiting(study.project)
    return study


def warnings_about(study: Study) -> list[str]:
    hidden = live_checks(study.project, study.stage).filter(practice=False).count()
    if not hidden:
        return ["The project has no check questions for this work, so there is no qualification and nobody is paused."]
    if hidden < (wanted := study.questions + 10):
        return [f"With only {hidden} check questions, few are left after the qualification. Make {wanted} or more."]
    return []


def _note_recruiting(project: Project) -> None:
    recruiting = []
    for study in project.studies.filter(paused=False).order_by("pk"):
        unfinished = study.participants.filter(ended_at=None).values_list("member", flat=True)
        workers = None if is_open(study) else list(unfinished)
        if workers != []:
            serves = {"stage": study.stage, "languages": study.languages, "countries": study.countries}
            recruiting.append({"name": study.name, "workers": workers, **serves})
    project.recruiting = recruiting
    project.save(update_fields=["recruiting"])


def worker_name(ticket: str) -> str:
    """A worker's account is named after a secret that only their browser has."""
    return WORKER_PREFIX + digest(ticket)


def is_open(study: Study) -> bool:
    return not study.paused and study.participants.count() < study.places


@transaction.atomic
def join(study: Study, username: str, external_id: str, **platform: Any) -> Participant:
    """Record consent. The same account joins once however often it asks."""
    project = Project.objects.select_for_update(no_key=True).get(pk=study.project_id)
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
    member.name, member.languages, member.countries = f"worker-{member.pk}", study.languages, study.countries
    member.save()
    participant = Participant.objects.create(study=study, member=member, external_id=external_id, **platform)
    if member.paused or member.removed:
        _end(participant, Step.SCREENED_OUT)
    _note_recruiting(project)
    return participant


def move(participant: Participant, step: str, **fields: Any) -> None:
    """Of two tabs that move someone on from one step, only the first does."""
    Participant.objects.filter(pk=participant.pk, step=participant.step).update(step=step, **fields)
    participant.refresh_from_db(fields=["step", *fields])


def skipped_too_much(counts: Counts, study: Study) -> bool:
    """Skipping is no way to read the whole corpus, or to pick out the easy items."""
    return counts.skipped >= max(10, study.items)


def settle(participant: Participant) -> None:
    """Move someone who is at work on to their next step or their end, if they have nothing left to do."""
    member, study = participant.member, participant.study
    counts = participant.counts()
    if participant.step == Step.BATCH and counts.done >= study.items:
        _end(participant, Step.COMPLETED)
    elif member.paused or member.removed:
        _end(participant, Step.STOPPED)
    elif study.paused or _has_work(participant):
        return
    elif participant.step == Step.BATCH:
        early = Step.RAN_OUT if counts.done else Step.NO_WORK
        _end(participant, Step.STOPPED if skipped_too_much(counts, study) else early)
    elif not waiting(member, study.stage, 1):
        _end(participant, Step.NO_WORK)
    else:
        _qualify(participant, counts.done + counts.skipped)


def _has_work(participant: Participant) -> bool:
    try:
        return bool(next_assignment(participant.member, [participant.study.stage]))
    except NoWork:
        return False


def _qualify(participant: Participant, asked: int) -> None:
    """A skipped question scores nothing. With no question to ask, everyone passes."""
    marks = participant.member.marks.filter(assignment__leased_at__gte=participant.joined_at)
    score = round(sum(marks.values_list("score", flat=True)) / asked, 9) if asked else None
    if score is None or score >= participant.study.pass_mark:
        move(participant, Step.BATCH, qualification=score, started_at=timezone.now())
        settle(participant)
    else:
        _end(participant, Step.SCREENED_OUT, qualification=score)
        pause(participant.member, _("You did not pass the qualification."))


def _end(participant: Participant, step: Step, **fields: Any) -> None:
    move(participant, step, ended_at=timezone.now(), **fields)
    give_up_leases(participant.member)
    _note_recruiting(participant.study.project)
