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
MAX_OFFSET_DIGITS = 20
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


def mentions_in(value: Any, certain: bool) -> list[Any] | None:
    """The mentions in a field or cell.

    Unless its name makes it `certain`, it may hold topics or accounts instead.
    """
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
        return bool(_read_mark(item).type)
    return False


def looks_like_labels(value: Any) -> bool:
    """Whether a field that is not read holds spans or tags."""
    items = as_list(value)
    if not items:
        return False
    first_item = items[0]
    if isinstance(first_item, str):
        return bool(TAG.fullmatch(first_item))
    with contextlib.suppress(Unreadable):
        return _read_mark(first_item).start >= 0
    return False


def read_marks(items: list[Any]) -> list[Mark]:
    if len(items) > MAX_MARKS:
        raise Unreadable(f"The post has more than {MAX_MARKS:,} mentions.")
    return [_read_mark(item) for item in items]


def _read_mark(item: Any) -> Mark:
    start = end = words = type_name = link = None
    if isinstance(item, dict):
        for start_key, end_key in _OFFSETS:
            if start_key in item:
                start = item[start_key]
                end = item.get(end_key)
                break
        words = item.get("text")
        type_name = item.get("type") or item.get("label") or item.get("labels")
        if isinstance(type_name, list) and len(type_name) == 1:
            type_name = type_name[0]
        if item.get("toponym") or item.get("osm_json") or item.get("status") == "unresolvable":
            link = item
    elif isinstance(item, list | tuple) and len(item) == 3:
        start, end, type_name = item
    elif isinstance(item, list | tuple) and len(item) == 2:
        if isinstance(item[0], int):
            start, end = item
        else:
            words, type_name = item
    elif isinstance(item, str):
        words = item
    if not isinstance(type_name, str | None) or not isinstance(words, str | None):
        raise Unreadable(_SHAPE)
    if start is None and end is None and words:
        return Mark(-1, -1, type_name or "", words, link)
    return Mark(_read_offset(start), _read_offset(end), type_name or "", words or None, link)


def _read_offset(value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, str | float):
        digits = str(value).strip().removesuffix(".0")[:MAX_OFFSET_DIGITS]
        if digits.isdecimal():
            return int(digits)
    raise Unreadable(_SHAPE)


def is_doccano(record: Record, items: list[Any]) -> bool:
    if "Comments" in record:
        return True
    if "label" not in record and "labels" not in record:
        return False
    return all(isinstance(item, list) and len(item) == 3 for item in items)


def prodigy_answer(record: Record) -> str:
    """Which of Prodigy's buttons the annotator pressed.

    Only `accept` vouches for the row's spans.
    """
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
    if user in (None, ""):
        return ""
    return f"Label Studio user {user}" if str(user).isdigit() else str(user)


def label_studio_answers(task: Record, with_predictions: bool, gold: bool) -> dict[str, list[Any]]:
    """From each annotator's name to their mentions."""
    answers = {}
    try:
        for annotation in _label_studio_annotations(task, with_predictions, gold):
            name = label_studio_name(annotation.get("completed_by"))
            regions = annotation["result"]
            answers[name] = [region["value"] for region in regions if "labels" in region.get("value", ())]
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("The annotations are not as Label Studio exports them.") from None
    return answers


def _label_studio_annotations(task: Record, with_predictions: bool, gold: bool) -> list[Record]:
    annotations = task.get("annotations") or []
    submitted = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    ground_truth = [annotation for annotation in submitted if annotation.get("ground_truth")]
    if gold and ground_truth:
        return ground_truth
    if submitted or not with_predictions:
        return submitted
    # An export may give only the predictions' ids.
    predictions = task.get("predictions") or []
    return [prediction for prediction in predictions if isinstance(prediction, dict)][-1:]


def is_labelled(value: Record) -> bool:
    """A row that brings offsets keeps its text as it is."""
    if any(isinstance(value.get(key), list) for key in ("location_mentions", "spans", "label", "entities")):
        return True
    return any(isinstance(field, list) and _holds_spans(field) for field in value.values())


def _holds_spans(field: list[Any]) -> bool:
    return bool(field) and not isinstance(field[0], str) and looks_like_labels(field)
