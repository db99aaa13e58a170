from typing import Any

from annotator.jobs.models import Job
from annotator.reports import snapshots
from annotator.reports.agreement import AGREEMENT
from annotator.reports.inconsistencies import INCONSISTENCIES
from annotator.reports.places import PLACES
from annotator.reports.progress import PROGRESS
from annotator.reports.statistics import STATISTICS


def figures(job: Job) -> dict[str, Any]:
    snapshots.refresh(job, [AGREEMENT, INCONSISTENCIES, PLACES, PROGRESS, STATISTICS])
    return {}
