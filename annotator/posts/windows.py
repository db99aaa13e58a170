"""Going through a project of any size a piece at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.posts.models import Post

WINDOW = 20_000  # posts that one query reads at most


class Window(NamedTuple):
    """A range of posts' primary keys. The last window has no `until`."""

    after: int
    until: int | None

    def of(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        posts = posts.filter(pk__gt=self.after)
        if self.until:
            posts = posts.filter(pk__lte=self.until)
        return posts.order_by("pk")


def window(posts: QuerySet[Post], after: int) -> Window:
    ids = posts.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)
    last_and_next = list(ids[WINDOW - 1 : WINDOW + 1])
    if len(last_and_next) < 2:
        return Window(after, None)
    return Window(after, last_and_next[0])


def windows(posts: QuerySet[Post]) -> Iterator[QuerySet[Post]]:
    after: int | None = 0
    while after is not None:
        current = window(posts, after)
        yield current.of(posts)
        after = current.until
