"""Celery's file broker, changed so that a half-written file cannot stop a worker."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual


class Channel(filesystem.Channel):
    # Routes are kept in memory. A file of them that a full disk left empty would stop every later
    # start.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:
            # The broken message is dropped. `worker.watch` finds its job and sends another.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
