from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def slices(items: Iterable[Item], size: int = 200) -> Iterator[list[Item]]:
    """The items in lists of `size`, read as they are needed. The default suits the ids of one query."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
