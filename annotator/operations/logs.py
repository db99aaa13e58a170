"""Log lines that say what failed and where, and hold no token, sign-in link or post."""

import copy
import logging
import traceback
from typing import Any

from django.http import HttpRequest
from django.urls import Resolver404, resolve

from annotator.outages import causes, describe, outage


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None  # Another handler may have left the whole traceback here.
        if record.name == "django.request" and hasattr(record, "request"):
            status = getattr(record, "status_code", "")
            record.msg = f"{status} {_route(record.request)}"
            record.args = None
        elif record.name == "gunicorn.error" and "request" in str(record.msg):
            # After that word, gunicorn's message quotes the request line or a header.
            record.msg = str(record.msg).partition("request")[0] + "request"
            record.args = None
        elif isinstance(record.args, tuple):
            record.args = tuple(describe(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        error = exc_info[1]
        chain = list(causes(error))
        # Every request meets an outage, so a traceback would tell nothing.
        if why := outage(error):
            return f"{why} {describe(chain[-1])}"
        tracebacks = []
        for cause in reversed(chain):
            frames = "".join(traceback.format_tb(cause.__traceback__))
            tracebacks.append(f"Traceback (most recent call last):\n{frames}{describe(cause)}")
        return "\nwhich led to\n".join(tracebacks)


def _route(request: HttpRequest) -> str:
    """The URL's pattern, with its project and ids: the rest of a path may be a secret, and a query may be a post."""
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return f"{request.method} (an unknown address)"
    known = [f"{name}={value}" for name, value in match.kwargs.items() if name in ("slug", "pk")]
    return " ".join([f"{request.method} /{match.route}", *known])
