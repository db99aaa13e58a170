"""Going through a project of any size a piece at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.dashboards.snapshots import has_more_than
from annotator.jobs.running import run_now
from annotator.jobs.services import start
from annotator.posts.models import Post
from annotator.projects.models import Member

WINDOW = 20_000  # posts that one query reads at most
AT_ONCE = 500  # a change to a project of up to this many posts needs no worker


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


def now_or_later(kind: str, by: Member, args: dict[str, Any]) -> dict[str, Any] | None:
    """The job's result, or None where the project is large and a worker was asked."""
    if has_more_than(by.project.posts.all(), AT_ONCE):
        start(kind, by.project, args, by)
        return None
    return run_now(kind, by.project, args)
