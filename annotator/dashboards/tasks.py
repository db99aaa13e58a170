from typing import Any

from annotator.dashboards import merging, resend, slots, snapshots
from annotator.dashboards.reports.agreement import AGREEMENT
from annotator.dashboards.reports.inconsistencies import INCONSISTENCIES
from annotator.dashboards.reports.places import PLACES
from annotator.dashboards.reports.progress import PROGRESS
from annotator.dashboards.reports.statistics import STATISTICS
from annotator.jobs.models import Job
from annotator.jobs.services import handler

handler("merge_types")(merging.merge_types)
handler("resend")(resend.resend)


@handler(snapshots.KIND, queue="figures")
def figures(job: Job) -> dict[str, Any]:
    snapshots.refresh(job, [AGREEMENT, INCONSISTENCIES, PLACES, PROGRESS, STATISTICS])
    return {}


@handler("slots")
def follow_annotators(job: Job) -> dict[str, Any]:
    return {"posts": slots.follow(job.project, job)}
