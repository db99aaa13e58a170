import os
from typing import Any

from django.core.management import BaseCommand, CommandParser

from annotator.jobs.models import Job
from annotator.jobs.running import run


class Command(BaseCommand):
    help = "Run one job that a worker has claimed. Only the worker calls this."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, job: int, attempt: int, **options: Any) -> None:
        for claimed in Job(pk=job, attempt=attempt).this_run():
            if claimed.queue != "default":
                os.nice(15)  # Models take what CPU the web server leaves.
            run(claimed)
