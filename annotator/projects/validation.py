"""Checking a request at a small cost, however large it is, and saying briefly what is wrong."""

from collections.abc import Iterator
from itertools import islice
from textwrap import shorten
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

MAX_MESSAGES = 3  # for each field
MAX_MESSAGE_LENGTH = 300


class BoundedList(serializers.ListField):
    """Checks its length before its items, and stops at the first bad item. DRF's own list does neither."""

    def __init__(self, *, max_length: int, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def run_child_validation(self, data: Any) -> list[Any]:
        if self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        items = []
        for index, item in enumerate(data):
            try:
                items.append(self.child.run_validation(item))
            except serializers.ValidationError as error:
                raise serializers.ValidationError({index: error.detail}) from error
        return items


def validated(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    """The request's body, or a 400 with a few short sentences for each bad field."""
    given = serializer(data=request.data)
    if given.is_valid():
        return dict(given.validated_data)
    errors = {}
    for field, detail in given.errors.items():
        messages = islice(_messages(detail), MAX_MESSAGES)
        errors[field] = [shorten(message, MAX_MESSAGE_LENGTH) for message in messages]
    raise serializers.ValidationError(errors)


def _messages(detail: Any, path: str = "") -> Iterator[str]:
    """DRF's nested errors as sentences, each after the path to its value, as in `[2].start: …`."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            step = f"[{key}]" if isinstance(key, int) else f".{key}"
            yield from _messages(inner, path + step)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _messages(inner, path)
    else:
        yield f"{path.removeprefix('.')}: {detail}" if path else str(detail)
