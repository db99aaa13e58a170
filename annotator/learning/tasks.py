from typing import Any

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.learning import ordering, services
from annotator.learning.services import download, suggest, train
from annotator.projects.models import Project

__all__ = ["download", "reorder", "start_from", "suggest", "train"]


def reorder(job: Job) -> dict[str, Any]:
    ordering.reorder(job.project, job.report)
    start("suggest", job.project)
    return {}


def start_from(job: Job) -> dict[str, Any]:
    source = Project.objects.get(pk=job.args["source"])
    return {"versions": [services.described(version) for version in services.start_from(source, job.project)]}
