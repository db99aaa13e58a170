import threading
from typing import Any

from celery.signals import worker_shutting_down
from django.core.management import CommandParser

from annotator.jobs.celery import app
from annotator.jobs.services import QUEUES
from annotator.jobs.worker import stopping, watch
from annotator.projects import commands


class Command(commands.Command):
    help = "Run a Celery worker. `serve` starts one; start more on other machines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=QUEUES, default=list(QUEUES))

    def handle(self, queues: list[str], **options: Any) -> None:
        worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
        watcher = threading.Thread(target=watch, args=[queues])
        watcher.start()
        # A thread a queue, and one more to answer the messages for queues that are busy.
        pool = {"pool_cls": "threads", "concurrency": len(queues) + 1}
        alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        try:
            app.Worker(queues=queues, quiet=True, loglevel="WARNING", **pool, **alone).start()
        finally:
            stopping.set()
            watcher.join()
