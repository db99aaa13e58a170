"""What the loop is doing, for the people who see its suggestions."""

from typing import NamedTuple

from annotator.jobs.models import Job
from annotator.learning.geoparsing import GAZETTEER, PRETRAINED
from annotator.learning.models import Loop
from annotator.projects.models import Project

RECENT_DOWNLOADS = 10


class Status(NamedTuple):
    order: str  # a Project.Order
    sources: dict[str, str]
    problems: list[str]  # why a transformer that is wanted is not at work

    @property
    def learned(self) -> bool:
        return any(not source.startswith(GAZETTEER) for source in self.sources.values())

    @property
    def pretrained(self) -> bool:
        return any(source.endswith(PRETRAINED) for source in self.sources.values())


def status_of(project: Project) -> Status:
    loop = Loop.objects.filter(project=project).first() or Loop()
    order = project.order
    if order == Project.Order.ACTIVE and not loop.ordering:
        order = Project.Order.RANDOM
    downloads = list(project.jobs.filter(kind="weights").order_by("-pk")[:RECENT_DOWNLOADS])
    latest_download = {job.args["lang"]: job for job in reversed(downloads)}
    problems = []
    for lang, job in latest_download.items():
        has_transformer = "+" in loop.sources.get(lang, "")
        if job.state == Job.State.FAILED and not has_transformer:
            problems.append(job.message)
    problems += loop.broken.values()
    return Status(order, loop.sources, problems)
