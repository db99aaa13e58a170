"""Going through a project of any size a piece at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.posts.models import Post

WINDOW = 20_000  # posts that one query reads at most


class Window(NamedTuple):
    after: int
    until: int | None  # none in the last window

    def of(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        return posts.filter(pk__gt=self.after, **({"pk__lte": self.until} if self.until else {})).order_by("pk")


def window(posts: QuerySet[Post], after: int) -> Window:
    border = list(posts.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[WINDOW - 1 : WINDOW + 1])
    return Window(after, border[0] if len(border) == 2 else None)


def windows(posts: QuerySet[Post]) -> Iterator[QuerySet[Post]]:
    after: int | None = 0
    while after is not None:
        part = window(posts, after)
        yield part.of(posts)
        after = part.until
