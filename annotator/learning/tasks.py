from typing import Any

from annotator.jobs.models import Job
from annotator.jobs.services import handler, start
from annotator.learning import ordering, services
from annotator.projects.models import Project

handler("suggest", queue="predict")(services.suggest)
handler("train", queue="train")(services.train)
# Not on `predict`, which a slow download would hold up.
handler("weights", queue="train")(services.download)


@handler("reorder")
def reorder(job: Job) -> dict[str, Any]:
    ordering.reorder(job.project, job.report)
    start("suggest", job.project)
    return {}


@handler("start_from")
def start_from(job: Job) -> dict[str, Any]:
    source = Project.objects.get(pk=job.args["source"])
    return {"versions": [services.described(version) for version in services.start_from(source, job.project)]}
