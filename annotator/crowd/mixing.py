"""Putting check questions among people's work, keeping workers to their batch, and marking the answers."""

import random
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.assignments.answers import answered
from annotator.assignments.eligibility import served_by
from annotator.assignments.leases import NoWork, leasing
from annotator.assignments.models import BLIND_STAGES, PHASES, Assignment, Stage, Task
from annotator.crowd import scoring
from annotator.crowd.checks import live_checks
from annotator.crowd.models import AT_WORK, Check, Mark, Participant, Rule, Step
from annotator.crowd.qualification import may_start_right, starts_right
from annotator.crowd.standing import pause
from annotator.crowd.studies import skipped_too_much
from annotator.crowd.suggesting import shown_with, shown_wrongly
from annotator.prepared import first, prepared
from annotator.projects.models import LogEntry, Member


@receiver(leasing)
def _instead(member: Member, task: Task, **_kwargs: Any) -> Assignment | None:
    if member.kind == Member.Kind.CROWD:
        participant = _due_another_item(member, task.stage)
        if participant.step == Step.QUALIFICATION:
            lease = _lease_check(member, task, participant)
            if lease is None:
                raise NoWork(_("There is nothing more in this step."))
            return lease
    # Meta-annotators and admins can look the answers up.
    if task.stage not in BLIND_STAGES or member.oversees:
        return None
    rule = first(_rule(project=member.project_id))
    if rule and random.random() < scoring.chance_of_check(_scores(member), rule.share, rule.bar):
        return _lease_check(member, task)
    return None


@prepared
def _rule(*, project: int) -> QuerySet[Rule]:
    return Rule.objects.filter(project=project)


def _due_another_item(member: Member, stage: str) -> Participant:
    """Raises NoWork unless the worker is due another item of this stage."""
    at_work = member.participations.filter(step__in=AT_WORK, study__stage=stage, study__paused=False)
    participant = at_work.select_related("study").first()
    if participant:
        counts = participant.counts()
        study = participant.study
        wanted = study.questions if participant.step == Step.QUALIFICATION else study.items
        if counts.done + counts.held < wanted and not skipped_too_much(participant, counts):
            return participant
    raise NoWork(_("There is nothing more in this step."))


def _lease_check(member: Member, real: Task, qualifying: Participant | None = None) -> Assignment | None:
    """One that is like the real item that they would have had, on a post that they have not met."""
    met = Assignment.objects.filter(member=member, task__in=Task.objects.filter(post=OuterRef(OuterRef("post"))))
    if real.stage != Stage.LABEL:  # Labelling a post tells nothing of its links.
        met = met.filter(task__stage__in=PHASES)
    hidden = live_checks(member.project, real.stage).filter(practice=False)
    tasks = Task.objects.filter(served_by(member), ~Exists(met), pk__in=hidden.values("task"))
    left = list(tasks.order_by("pk").values_list("pk", "lang", "event"))
    alike = [pk for pk, lang, event in left if (lang, event) == (real.lang, real.event_id)]
    alike = alike or [pk for pk, lang, _event in left if lang == real.lang or qualifying]
    if not alike:
        return None
    task = Task.objects.select_related("question", "mention").get(pk=random.choice(alike))
    now = timezone.now()
    lease = Assignment(task=task, member=member, leased_at=now)
    lease.expires_at = now + timedelta(minutes=member.project.lease_minutes)
    lease.shown = shown_with(task.question)
    if qualifying and starts_right(lease) and not may_start_right(qualifying):
        lease.shown = shown_wrongly(task.question)
    lease.save()
    return lease


@receiver(answered)
def _mark(assignment: Assignment, **_kwargs: Any) -> None:
    if not assignment.task.is_check:
        return
    member, check = assignment.member, assignment.task.question
    # A check's mention is known to be right, so correcting it is no way round the question.
    score = scoring.score(assignment.answer or {}, check.answer()) or 0.0
    counts = not Participant.objects.filter(member=member, step=Step.QUALIFICATION).exists()
    # A suggestion with one mistake earns most of a point, which would carry someone who only presses Enter.
    if not counts and scoring.accepted_wrong(assignment.answer or {}, assignment.shown, check.answer()):
        score = 0.0
    new = {"question": check, "member": member, "score": score, "counts": counts}
    Mark.objects.update_or_create(assignment=assignment, defaults={"score": score}, create_defaults=new)
    rule, scores = Rule.objects.get(project=member.project_id), _scores(member)
    if not member.paused and scoring.shortfall(scores, rule.bar) > rule.allowance:
        why = _("Your work is paused, as several of your answers differed from known ones. Please tell an admin.")
        said = f"{member} was paused: {sum(scores) / len(scores):.0%} on their last {len(scores)} checks"
        LogEntry.objects.create(project=member.project, action=said)
        # Pausing locks other posts, which must not be done while this one is held.
        transaction.on_commit(lambda: pause(member, why))


def _scores(member: Member) -> list[float]:
    marks = member.marks.filter(counts=True, question__in=Check.objects.live()).order_by("-pk")
    return list(marks.values_list("score", flat=True)[: scoring.WINDOW])[::-1]
