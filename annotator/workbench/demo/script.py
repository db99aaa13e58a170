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
    turns = []
    for event in script_file()["events"]:
        for stage in ("new", "labelled", "linked", "passed"):
            for turn, marked in enumerate(event.get(stage, [])):
                turns.append((turn, _scripted(event["name"], stage, marked)))
    turns.sort(key=itemgetter(0))
    return {f"demo-{number}": post for number, (_turn, post) in enumerate(turns, 1)}


def _scripted(event: str, stage: str, marked: str | list[str]) -> Scripted:
    """`marked` is the post as all the colleagues mark it, or as each of them does."""
    versions = [marked] * len(COLLEAGUES) if isinstance(marked, str) else marked
    return Scripted(event, stage, _plain(versions[0]), [_spans(version) for version in versions])


def _plain(marked: str) -> str:
    return _MARK.sub(r"\1", marked)


def _spans(marked: str) -> list[Span]:
    spans = []
    for mark in _MARK.finditer(marked):
        name, code = mark.groups()
        start = len(_plain(marked[: mark.start()]))
        spans.append(Span(start, start + len(name), code))
    return spans
