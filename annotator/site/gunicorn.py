"""Gunicorn's settings. There is no access log, as the path of a sign-in link is a secret."""

from typing import Any

worker_class = "gthread"
threads = 4
preload_app = True
keepalive = 75
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True


def on_starting(server: Any) -> None:
    """Gunicorn's errors go through Django's log, which takes the secrets out."""
    server.log.error_log.handlers, server.log.error_log.propagate = [], True
