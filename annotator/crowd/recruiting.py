"""Telling the workflow which items a study's workers may still come for."""

from annotator.crowd.models import Study
from annotator.projects.models import Project


def is_open(study: Study) -> bool:
    return not study.paused and study.participants.count() < study.places


def note_recruiting(project: Project) -> None:
    recruiting = []
    for study in project.studies.filter(paused=False).order_by("pk"):
        unfinished = study.participants.filter(ended_at=None).values_list("member", flat=True)
        workers = None if is_open(study) else list(unfinished)
        if workers != []:
            serves = {"stage": study.stage, "languages": study.languages, "countries": study.countries}
            recruiting.append({"name": study.name, "workers": workers, **serves})
    project.recruiting = recruiting
    project.save(update_fields=["recruiting"])
