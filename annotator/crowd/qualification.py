"""The questions that a worker answers before their batch."""

from django.db.models import QuerySet

from annotator.crowd import scoring
from annotator.crowd.models import Mark, Participant
from annotator.workflow.models import Assignment


def marks_of(participant: Participant) -> QuerySet[Mark]:
    return participant.member.marks.filter(assignment__leased_at__gte=participant.joined_at)


def may_start_right(participant: Participant) -> bool:
    """Whether the next question may be one that is answered rightly by submitting it as it is shown.

    Such questions are kept below the pass mark, however many are asked, so that nobody passes by only pressing Enter.
    """
    asked = participant.member.assignments.filter(leased_at__gte=participant.joined_at)
    right_starts = 0
    for question in asked.select_related("task__question"):
        right_starts += scoring.is_right_as_shown(question.shown, question.task.question.answer())
    scored = asked.exclude(state=Assignment.State.SKIPPED).count()
    return (right_starts + 1) / (scored + 1) < participant.study.pass_mark
