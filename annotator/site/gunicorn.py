"""Gunicorn's settings. There is no access log, as the path of a sign-in link is a secret."""

import gc
from typing import Any

worker_class = "gthread"
threads = 4
preload_app = True
# A kept connection stays with the worker that took it, and one worker takes nearly all: the other cores would idle.
keepalive = 0
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True


def on_starting(server: Any) -> None:
    """Gunicorn's errors go through Django's log, which takes the secrets out."""
    server.log.error_log.handlers, server.log.error_log.propagate = [], True


def when_ready(server: Any) -> None:
    gc.freeze()  # Or each worker's collector would write to, and so copy, the memory that they share.
