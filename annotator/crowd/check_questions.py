"""Putting check questions among people's work, keeping workers to their batch, and marking the answers."""

import random
from statistics import fmean
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from annotator.crowd import scoring
from annotator.crowd.check_suggestions import shown_with, shown_wrongly
from annotator.crowd.making_checks import live_checks
from annotator.crowd.models import AT_WORK, Check, Mark, Participant, Rule, Step
from annotator.crowd.participation import skipped_too_much
from annotator.crowd.qualification import may_start_right
from annotator.crowd.suspension import pause
from annotator.projects.models import LogEntry, Member
from annotator.workflow.eligibility import served_by
from annotator.workflow.models import Assignment, Task
from annotator.workflow.offers import NoWork
from annotator.workflow.stages import PHASES, Stage


class Question(NamedTuple):
    task: Task
    shown: dict[str, Any]


def check_in_place_of(real: Task, member: Member) -> Question | None:
    """The check question that the member gets before the real task, if any. Raises NoWork for a worker who is done."""
    if member.kind == Member.Kind.CROWD:
        participant = _due_another_item(member, real.stage)
        if participant.step == Step.QUALIFICATION:
            return _qualifying_question(participant, member, real)
    # Meta-annotators and admins can look the answers up.
    if not member.project.has_checks or not real.rules.blind or member.oversees:
        return None
    rule = Rule.objects.get(project=member.project_id)
    if random.random() >= scoring.chance_of_check(_recent_scores(member), rule.share, rule.bar):
        return None
    check = _choose_check(member, real, in_any_language=False)
    return Question(check.task, shown_with(check)) if check else None


def mark_check(assignment: Assignment) -> None:
    """Score an answer to a check question, and pause its member if they have fallen too far below the bar."""
    member = assignment.member
    check = assignment.task.question
    answer = assignment.answer or {}
    is_qualifying = Participant.objects.filter(member=member, step=Step.QUALIFICATION).exists()
    # A check's mention is known to be right, so a correction, which has no score, is no way round the question.
    score = scoring.score(answer, check.answer()) or 0.0
    # A suggestion with one mistake earns most of a point, which would carry someone who only presses Enter.
    if is_qualifying and scoring.accepted_wrong(answer, assignment.shown, check.answer()):
        score = 0.0
    new_mark = {"question": check, "member": member, "score": score, "counts": not is_qualifying}
    Mark.objects.update_or_create(assignment=assignment, defaults={"score": score}, create_defaults=new_mark)

    rule = Rule.objects.get(project=member.project_id)
    scores = _recent_scores(member)
    if scoring.shortfall(scores, rule.bar) > rule.allowance:
        why = _("Your work is paused, as several of your answers differed from known ones. Please tell an admin.")
        action = f"{member} was paused: {fmean(scores):.0%} on their last {len(scores)} checks"
        LogEntry.objects.create(project=member.project, action=action)
        # Pausing locks other posts, which must not be done while this one is held.
        transaction.on_commit(lambda: pause(member, why))


def _qualifying_question(participant: Participant, member: Member, real: Task) -> Question:
    check = _choose_check(member, real, in_any_language=True)
    if check is None:
        raise NoWork(_("There is nothing more in this step."))
    shown = shown_with(check)
    if scoring.is_right_as_shown(shown, check.answer()) and not may_start_right(participant):
        shown = shown_wrongly(check)
    return Question(check.task, shown)


def _due_another_item(member: Member, stage: str) -> Participant:
    """Raises NoWork unless the worker is due another item of this stage."""
    at_work = member.participations.filter(step__in=AT_WORK, study__stage=stage, study__paused=False)
    participant = at_work.select_related("study").first()
    if participant:
        counts = participant.counts()
        if counts.done + counts.held < participant.items_wanted and not skipped_too_much(participant, counts):
            return participant
    raise NoWork(_("There is nothing more in this step."))


def _choose_check(member: Member, real: Task, in_any_language: bool) -> Check | None:
    """One that is like the real task, on a post that the member has not met."""
    tasks_on_post = Task.objects.filter(post=OuterRef(OuterRef("post")))
    met = Assignment.objects.filter(member=member, task__in=tasks_on_post)
    if real.stage != Stage.LABEL:
        # Labelling a post tells nothing of its links.
        met = met.filter(task__stage__in=PHASES)
    hidden = live_checks(member.project, real.stage).filter(practice=False)
    unmet = Task.objects.filter(served_by(member), ~Exists(met), pk__in=hidden.values("task")).order_by("pk")

    any_check = list(unmet.only("lang", "event"))
    same_language = [task for task in any_check if task.lang == real.lang]
    same_event = [task for task in same_language if task.event_id == real.event_id]
    choices = same_event or (any_check if in_any_language else same_language)
    if not choices:
        return None
    return Check.objects.select_related("task__mention", "task__post__event").get(pk=random.choice(choices).pk)


def _recent_scores(member: Member) -> list[float]:
    """Oldest first."""
    marks = member.marks.filter(counts=True, question__in=Check.objects.live())
    latest = marks.order_by("-pk").values_list("score", flat=True)[: scoring.WINDOW]
    return list(latest)[::-1]
