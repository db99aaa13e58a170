"""A row's labels as IDRISI, our releases, Khanal et al., Label Studio, doccano and Prodigy write them."""

import ast
import contextlib
import json
import re
import warnings
from typing import Any

from annotator.importing.reading.rows import Mark, Record, Unreadable

MAX_MARKS = 1000
MAX_ANNOTATORS = 100
TAG = re.compile(r"O|[BILUES]-\w.*")
_SHAPE = 'A mention is {"start", "end", "type"}, [start, end, type] or [text, type], with whole numbers as offsets.'
_OFFSETS = (("start_offset", "end_offset"), ("start", "end"), ("startIdx", "endIdx"))


def as_list(value: Any) -> list[Any] | None:
    """The list in a field, or in a cell as JSON or Python writes it."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str) or not value.lstrip().startswith("["):
        return None
    for parse in (json.loads, ast.literal_eval):
        with (
            contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            parsed = parse(value.strip())
            return parsed if isinstance(parsed, list) else None
    return None


def listed(value: Any, certain: bool) -> list[Any] | None:
    """The mentions in a field or cell. Unless its name makes it `certain`, it may hold topics or accounts instead."""
    items = as_list(value)
    if items is not None:
        is_mentions = certain or not items or any(map(_is_typed_mark, items[:MAX_MARKS]))
        return items if is_mentions else None
    is_broken_list = isinstance(value, str) and value.lstrip().startswith(("[(", "[{", "[["))
    if is_broken_list or (certain and value not in (None, "")):
        raise Unreadable(f"The labels are not a list of mentions. {_SHAPE}")
    return None


def _is_typed_mark(item: Any) -> bool:
    with contextlib.suppress(Unreadable):
        return bool(_mark(item).type)
    return False


def looks_like_labels(value: Any) -> bool:
    """Whether a field that is not read holds spans or tags."""
    items = as_list(value)
    if not items:
        return False
    first = items[0]
    if isinstance(first, str):
        return bool(TAG.fullmatch(first))
    with contextlib.suppress(Unreadable):
        return _mark(first).start >= 0
    return False


def read_marks(items: list[Any]) -> list[Mark]:
    if len(items) > MAX_MARKS:
        raise Unreadable(f"The post has more than {MAX_MARKS:,} mentions.")
    return [_mark(item) for item in items]


def _mark(item: Any) -> Mark:
    start = end = words = kind = link = None
    if isinstance(item, dict):
        for first, last in _OFFSETS:
            if first in item:
                start, end = item[first], item.get(last)
                break
        words, kind = item.get("text"), item.get("type") or item.get("label") or item.get("labels")
        if isinstance(kind, list) and len(kind) == 1:
            kind = kind[0]
        if item.get("toponym") or item.get("osm_json") or item.get("status") == "unresolvable":
            link = item
    elif isinstance(item, list | tuple) and len(item) == 3:
        start, end, kind = item
    elif isinstance(item, list | tuple) and len(item) == 2:
        if isinstance(item[0], int):
            start, end = item
        else:
            words, kind = item
    elif isinstance(item, str):
        words = item
    if not isinstance(kind, str | None) or not isinstance(words, str | None):
        raise Unreadable(_SHAPE)
    kind = kind or ""
    if start is None and end is None and words:
        return Mark(-1, -1, kind, words, link)
    return Mark(_offset(start), _offset(end), kind, words or None, link)


def _offset(value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, str | float) and (digits := str(value).strip().removesuffix(".0")[:20]).isdecimal():
        return int(digits)
    raise Unreadable(_SHAPE)


def is_doccano(record: Record, items: list[Any]) -> bool:
    return "Comments" in record or (
        ("label" in record or "labels" in record) and all(isinstance(i, list) and len(i) == 3 for i in items)
    )


def prodigy_answer(record: Record) -> str:
    """Which of Prodigy's buttons the annotator pressed. Only `accept` vouches for the row's spans."""
    answer = record.get("answer")
    return answer if answer in ("accept", "reject", "ignore") else ""


def is_label_studio_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def is_label_studio_row(record: Record) -> bool:
    """Of its JSON_MIN or CSV export: a row an annotation, with no `label` if that is empty."""
    return "annotation_id" in record and "annotator" in record


def label_studio_name(user: Any) -> str:
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    return "" if user in (None, "") else f"Label Studio user {user}" if str(user).isdigit() else str(user)


def label_studio_answers(task: Record, with_predictions: bool, gold: bool) -> dict[str, list[Any]]:
    try:
        done = [answer for answer in task.get("annotations") or [] if not answer.get("was_cancelled")]
        if gold:
            done = [answer for answer in done if answer.get("ground_truth")] or done
        if not done and with_predictions:  # an export may give only their ids
            done = [guess for guess in task.get("predictions") or [] if isinstance(guess, dict)][-1:]
        return {
            label_studio_name(answer.get("completed_by")): [
                part["value"] for part in answer["result"] if "labels" in part.get("value", ())
            ]
            for answer in done
        }
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("The annotations are not as Label Studio exports them.") from None
