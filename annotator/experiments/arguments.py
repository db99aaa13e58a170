"""What the commands share."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.core.management import CommandParser

from modelserver.experiments.systems import OPTIONS, Settings, flag
from modelserver.progress import Progress


def add_settings(parser: CommandParser, names: Iterable[str], defaults: Settings) -> None:
    for name in names:
        value_type = OPTIONS[name]["kind"]
        help_text = OPTIONS[name]["help"]
        if value_type is bool:
            parser.add_argument(flag(name), action="store_true", default=None, help=help_text)
        else:
            default = getattr(defaults, name)
            if default not in (None, ""):
                help_text += f" (usually {default})"
            metavar = None if value_type is str else "N"
            parser.add_argument(flag(name), type=value_type, metavar=metavar, help=help_text)


def given_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in OPTIONS if options.get(name) is not None}


def throttled(report: Callable[[int, int], None], seconds: float) -> Progress:
    """Pass a step on only if the last one passed on was at least `seconds` ago."""
    last = time.monotonic()

    def progress(done: int, total: int, message: str = "") -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            report(done, total)

    return progress


def on_stderr() -> Progress:
    return throttled(lambda done, total: print(f"Step {done:,} of {total:,}", file=sys.stderr), seconds=10)
