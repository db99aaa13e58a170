"""How long work reports its progress, whether to a job's row or to a terminal."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, done: int, total: int, message: str = "") -> None:
        """`total` is 0 where it is not known. This may raise, to stop the work."""


def no_progress(done: int, total: int, message: str = "") -> None:
    pass
