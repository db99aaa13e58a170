"""Celery's file broker, less the two ways in which a half-written file stops a worker."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual


class Channel(filesystem.Channel):
    # Routes are kept in memory. A file of them that a full disk left empty would stop every later start.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:  # The message is gone, and the worker's watch sends it again.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
