"""What can be asked of a release."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError

from annotator.projects.models import Project

SPLITS = ("train", "dev", "test")
SCHEMES = {"random": "At random", "time": "By time: the newest posts are the test set", "event": "By whole events"}
MAX_LENGTHS = {"licence": 100, "authors": 500, "notes": 5000}
VERSION = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,49}"


@dataclass(frozen=True)
class Options:
    split: str = "random"
    shares: list[int] = field(default_factory=lambda: [64, 16, 20])
    dev_events: list[str] = field(default_factory=list)
    test_events: list[str] = field(default_factory=list)
    annotations: bool = False
    licence: str = "CC-BY-4.0"
    authors: str = ""
    notes: str = ""


def read_shares(text: str) -> list[int]:
    if not re.fullmatch(r"\d{1,3}(?:[/, ]+\d{1,3}){2}", text.strip()):
        raise ValidationError("Give the shares of train, dev and test as three whole percentages, such as 80/10/10.")
    return [int(share) for share in re.findall(r"\d+", text)]


def check_request(project: Project, version: str, given: Mapping[str, Any]) -> Options:
    options = Options(**given)
    errors = {}
    for name, max_length in MAX_LENGTHS.items():
        if len(given.get(name, "")) > max_length:
            errors[name] = f"Use at most {max_length} characters."
    if not re.fullmatch(VERSION, version):
        errors["version"] = (
            "Use up to 50 Latin letters, digits and . _ + -, starting with a letter or digit, as in 1.0."
        )
    if len(options.shares) != len(SPLITS) or min(options.shares) < 0 or sum(options.shares) != 100:
        errors["shares"] = "Give three percentages for train, dev and test that add up to 100."
    known = set(project.events.values_list("name", flat=True))
    for name, events in (("dev_events", options.dev_events), ("test_events", options.test_events)):
        if events and options.split != "event":
            errors[name] = "Events can be chosen only when the split is by event."
        elif unknown := set(events) - known:
            errors[name] = f"There is no event {min(unknown)!r}. Events: {', '.join(sorted(known))}."
    if both := set(options.dev_events) & set(options.test_events):
        errors["test_events"] = f"{min(both)!r} cannot be in both dev and test."
    if errors:
        raise ValidationError(errors)
    return options
