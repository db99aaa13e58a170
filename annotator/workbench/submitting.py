"""A submit, from its transaction to what follows the commit."""

from collections.abc import Iterable

from django.db import transaction

from annotator.crowd.check_questions import mark_check
from annotator.learning import triggers
from annotator.workbench.demo.colleagues import keep_company
from annotator.workflow import answers, judgements
from annotator.workflow.answers import Answer, Details, Stored
from annotator.workflow.judgements import Group, Judged
from annotator.workflow.models import Assignment
from annotator.workflow.phases import Judgement


@transaction.atomic
def submit_annotation(assignment: Assignment, annotation: Answer, details: Details) -> Stored:
    stored = answers.submit(assignment.task, assignment.member, annotation, details)
    _follow_up([stored])
    return stored


@transaction.atomic
def submit_judgement(assignment: Assignment, judgement: Judgement, details: Details, group: Group | None) -> Judged:
    judged = judgements.judge(assignment, judgement, details, group)
    _follow_up([judged.stored, *judged.namesakes])
    return judged


def _follow_up(stored_answers: Iterable[Stored]) -> None:
    closed_tasks = []
    for assignment, is_new in stored_answers:
        if not is_new:
            continue
        task = assignment.task
        if task.is_check:
            mark_check(assignment)
            continue
        if task.project.is_demo:
            task = keep_company(task)
        if not task.is_open:
            closed_tasks.append(task)
    if closed_tasks:
        triggers.after_decisions(closed_tasks)
