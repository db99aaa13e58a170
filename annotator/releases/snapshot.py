"""Reading the database as it was at one moment, while people go on writing to it."""

import contextlib
from collections.abc import Iterator

from django.db import DEFAULT_DB_ALIAS, connections

from annotator.database import begin_snapshot
from annotator.jobs.models import Job
from modelserver.progress import Progress


@contextlib.contextmanager
def snapshot(job: Job) -> Iterator[Progress]:
    """Every query inside sees the same state. Progress, which is a write, goes through the function given."""
    writer = connections[DEFAULT_DB_ALIAS]
    # Another connection could not see what this transaction has written.
    if writer.in_atomic_block:
        yield job.report
        return
    reader = connections.create_connection(DEFAULT_DB_ALIAS)

    def report(done: int, total: int, message: str = "") -> None:
        connections[DEFAULT_DB_ALIAS] = writer
        job.report(done, total, message)
        connections[DEFAULT_DB_ALIAS] = reader

    try:
        begin_snapshot(reader)
        connections[DEFAULT_DB_ALIAS] = reader
        yield report
    finally:
        connections[DEFAULT_DB_ALIAS] = writer
        reader.close()
