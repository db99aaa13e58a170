"""How many people worked on each released item. The project's settings only say what was intended."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np

from annotator.posts.models import Post
from annotator.releases.splits import Numbers
from annotator.workflow.models import Assignment, Link
from annotator.workflow.stages import Stage

CHUNK = 500
Vote = tuple[str, int]  # its stage, and the member who gave it


def work_done(post_ids: Numbers) -> dict[str, list[dict[str, Any]]]:
    labelling: Counter[tuple[str, int, int]] = Counter()
    linking: Counter[tuple[int, int]] = Counter()
    ids = map(int, np.sort(post_ids))
    while posts := list(islice(ids, CHUNK)):
        votes = dict(_votes_by_item(posts))
        for post, decided_by in Post.objects.filter(pk__in=posts).values_list("pk", "decided_by"):
            own = votes.get((post, None), [])
            annotators = _people(vote for vote in own if vote[0] == Stage.LABEL)
            imported = decided_by == Post.DecidedBy.IMPORT
            labelling[(decided_by, 0, 0) if imported else (decided_by, annotators, _people(own))] += 1
        links = Link.objects.current().filter(mention__post__in=posts, mention__retired_at=None)
        for post, mention, phase in links.values_list("mention__post", "mention", "phase"):
            own = [] if phase == Link.IMPORTED else votes.get((post, mention), [])
            linking[phase, _people(own)] += 1
    return {
        "labelling": _as_rows(labelling, ("decided_by", "annotators", "people")),
        "linking": _as_rows(linking, ("phase", "people")),
    }


def _votes_by_item(posts: list[int]) -> Iterator[tuple[tuple[int, int | None], list[Vote]]]:
    """Of each post and each mention, the votes of its latest round."""
    votes = Assignment.objects.votes().filter(task__post__in=posts)
    columns = ("task__post_id", "task__mention_id", "task__round", "task__stage", "member_id")
    rows = votes.order_by("task__post_id", "task__mention_id", "-task__round").values_list(*columns)
    for item, group in groupby(rows, itemgetter(0, 1)):
        _, latest = next(groupby(group, itemgetter(2)))
        yield item, [(stage, member) for *_, stage, member in latest]


def _people(votes: Iterable[Vote]) -> int:
    return len({member for _, member in votes})


def _as_rows(counts: Counter[Any], fields: tuple[str, ...]) -> list[dict[str, Any]]:
    return [dict(zip(fields, key, strict=True), count=counts[key]) for key in sorted(counts)]
