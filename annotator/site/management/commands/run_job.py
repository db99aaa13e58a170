import logging
import os
import sys
from typing import Any

from django.core.management import BaseCommand, CommandParser

from annotator.jobs.models import Job
from annotator.jobs.running import run
from annotator.site.job_kinds import WORK

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run one job that a worker has claimed. Only the worker calls this."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, job: int, attempt: int, **options: Any) -> None:
        try:
            for claimed in Job(pk=job, attempt=attempt).this_run():
                if claimed.queue != "default":
                    os.nice(15)  # Models take what CPU the web server leaves.
                run(claimed, WORK[claimed.kind])
        except Exception:  # Python's own traceback would put the error's message in the worker's log.
            logger.exception("Job %s could not record how it ended", job)
            sys.exit(1)
