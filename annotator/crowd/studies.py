"""Saving a study, and what its admin should know about it."""

from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.crowd.making_checks import live_checks
from annotator.crowd.models import CheckQuerySet, Study
from annotator.crowd.recruiting import note_recruiting
from annotator.projects.models import Member, Project
from annotator.workflow.eligibility import served_by
from annotator.workflow.models import Task

PROLIFIC = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


@transaction.atomic
def save_study(study: Study) -> Study:
    study.full_clean()
    expects_a_test = study.questions and _hidden_checks(study.project, study.stage).exists()
    if expects_a_test and not study.paused and not _checks_for(study).exists():
        raise ValidationError(
            "None of the project’s check questions is in this study’s languages and countries, so nobody would be "
            "tested. Make some that are, or give the qualification 0 questions."
        )
    study.save()
    note_recruiting(study.project)
    return study


def warnings_about(study: Study) -> list[str]:
    hidden = _checks_for(study).count()
    wanted = study.questions + 10
    if not hidden:
        return ["The project has no check questions for this work, so there is no qualification and nobody is paused."]
    if hidden < wanted:
        return [f"With only {hidden} check questions, few are left after the qualification. Make {wanted} or more."]
    return []


def _hidden_checks(project: Project, stage: str) -> CheckQuerySet:
    return live_checks(project, stage).filter(practice=False)


def _checks_for(study: Study) -> CheckQuerySet:
    """Those that its workers can be given."""
    worker = Member(project=study.project, languages=study.languages, countries=study.countries)
    return _hidden_checks(study.project, study.stage).filter(task__in=Task.objects.filter(served_by(worker)))
