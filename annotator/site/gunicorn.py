"""Gunicorn's settings. There is no access log, as the path of a sign-in link is a secret."""

import gc
import os
import urllib.request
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
    settle_proxies()


def settle_proxies() -> None:
    """Put the system's proxies in the environment, before any worker is forked.

    Where the environment says nothing of proxies, Python asks macOS, and that can crash a forked process.
    """
    if urllib.request.getproxies_environment():
        return
    proxies = urllib.request.getproxies()
    for scheme, address in proxies.items():
        os.environ[f"{scheme}_proxy"] = address
    os.environ["no_proxy"] = "localhost,127.0.0.1,::1" if proxies else "*"


def when_ready(server: Any) -> None:
    # Otherwise each worker's collector would write to, and so copy, the memory that they share.
    gc.freeze()
    # A request makes many objects and few cycles, so collecting often only wastes time.
    gc.set_threshold(10_000)
