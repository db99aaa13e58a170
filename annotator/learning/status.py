"""What the loop is doing, for the people who see its suggestions."""

from typing import NamedTuple

from annotator.jobs.models import Job
from annotator.learning.geoparsing import GAZETTEER, PRETRAINED
from annotator.learning.models import Loop
from annotator.projects.models import Project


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
    order = Project.Order.RANDOM if project.order == Project.Order.ACTIVE and not loop.ordering else project.order
    downloads = {job.args["lang"]: job for job in list(project.jobs.filter(kind="weights").order_by("-pk")[:10])[::-1]}
    lacking = (job for lang, job in downloads.items() if "+" not in loop.sources.get(lang, ""))
    failed = [job.message for job in lacking if job.state == Job.State.FAILED]
    return Status(order, loop.sources, [*failed, *loop.broken.values()])
