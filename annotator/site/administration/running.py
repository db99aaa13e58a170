from typing import Any

from annotator.database import has_more_than
from annotator.jobs.queueing import start
from annotator.jobs.running import Work, run_now
from annotator.projects.models import Member

# A change to a project of up to this many posts needs no worker.
SMALL_PROJECT = 500


def now_or_later(kind: str, work: Work, by: Member, args: dict[str, Any]) -> dict[str, Any] | None:
    """The job's result, or None where the project is large and a worker was asked."""
    if has_more_than(by.project.posts.all(), SMALL_PROJECT):
        start(kind, by.project, args, by)
        return None
    return run_now(kind, work, by.project, args)
