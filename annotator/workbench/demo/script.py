"""Reads posts.toml."""

import tomllib
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import regex

from modelserver.text.spans import Span

COLLEAGUES = ("Amal", "Ben", "Chitra")
_MARK = regex.compile(r"\[([^]|]+)\|(\w+)]")


class Scripted(NamedTuple):
    event: str
    stage: str
    text: str
    annotations: list[list[Span]]  # one for each colleague


@cache
def script_file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("posts.toml").read_text("utf-8"))


@cache
def script() -> dict[str, Scripted]:
    """By external id. The events take turns, so that a visitor soon meets both languages."""
    posts = []
    for event in script_file()["events"]:
        for stage in ("new", "labelled", "linked", "passed"):
            for turn, marked in enumerate(event.get(stage, [])):
                versions = [marked] * len(COLLEAGUES) if isinstance(marked, str) else marked
                posts.append((turn, Scripted(event["name"], stage, _plain(versions[0]), list(map(_spans, versions)))))
    return {f"demo-{number}": post for number, (_, post) in enumerate(sorted(posts, key=itemgetter(0)), 1)}


def _plain(marked: str) -> str:
    return _MARK.sub(r"\1", marked)


def _spans(marked: str) -> list[Span]:
    starts = ((len(_plain(marked[: mark.start()])), mark) for mark in _MARK.finditer(marked))
    return [Span(start, start + len(mark[1]), mark[2]) for start, mark in starts]
