from collections.abc import Mapping
from typing import Any


def retyped(value: Any, new_codes: Mapping[str, str]) -> Any:
    """A copy of an answer, or of any JSON value, in which each span's type is replaced as `new_codes` says."""
    if isinstance(value, list):
        return [retyped(item, new_codes) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() >= {"start", "end"} and value.get("type") in new_codes:
        return {**value, "type": new_codes[value["type"]]}
    return {key: retyped(item, new_codes) for key, item in value.items()}
