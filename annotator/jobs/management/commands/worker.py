import threading
from typing import Any

from celery.signals import worker_shutting_down
from django.core.management import CommandError, CommandParser

from annotator.jobs.celery import app
from annotator.jobs.queueing import QUEUES
from annotator.jobs.worker import is_alive_here, stopping, watch
from annotator.projects import commands


class Command(commands.Command):
    help = "Run a Celery worker. `serve` starts one; start more on other machines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=QUEUES, default=list(QUEUES))
        parser.add_argument("--check", action="store_true", help="start none; fail unless one is alive on this machine")

    def handle(self, queues: list[str], **options: Any) -> None:
        if options["check"]:
            if not is_alive_here():
                raise CommandError("No worker is running on this machine.")
            return self.reply({"worker": True}, "A worker is running on this machine.")
        worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
        watcher = threading.Thread(target=watch, args=[queues])
        watcher.start()
        try:
            worker = app.Worker(
                queues=queues,
                quiet=True,
                loglevel="WARNING",
                pool_cls="threads",
                # One thread for each queue, and one more to answer the messages for busy queues.
                concurrency=len(queues) + 1,
                # Workers learn of one another through our database, not through Celery.
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            )
            worker.start()
        finally:
            stopping.set()
            watcher.join()
