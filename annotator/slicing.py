"""Long lists in parts, since a query takes only so many ids."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def slices(items: Sequence[Item], size: int = 200) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
