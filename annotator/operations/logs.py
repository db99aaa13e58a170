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
            record.msg, record.args = f"{getattr(record, 'status_code', '')} {_route(record.request)}", None
        elif record.name == "gunicorn.error" and "request" in str(record.msg):
            # It goes on to quote the request line or a header.
            record.msg, record.args = str(record.msg).partition("request")[0] + "request", None
        elif isinstance(record.args, tuple):
            record.args = tuple(describe(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        errors = list(causes(exc_info[1]))
        if why := outage(exc_info[1]):  # Every request meets it, and where it did is of no interest.
            return f"{why} {describe(errors[-1])}"
        return "\nwhich led to\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(error.__traceback__))}{describe(error)}"
            for error in reversed(errors)
        )


def _route(request: HttpRequest) -> str:
    """The URL's pattern, with its project and ids: the rest of a path may be a secret, and a query may be a post."""
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return f"{request.method} (an unknown address)"
    known = [f"{name}={value}" for name, value in match.kwargs.items() if name in ("slug", "pk")]
    return " ".join([f"{request.method} /{match.route}", *known])
