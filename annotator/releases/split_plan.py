"""The first pass over a project: which posts a release holds, in which split, and what it leaves out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Count, QuerySet
from django.db.models.functions import Collate
from numpy.typing import NDArray

from annotator.posts.models import Post, Sample
from annotator.projects.models import Member, Project
from annotator.releases import splits
from annotator.releases.ledger import earlier_splits
from annotator.releases.options import Options
from annotator.releases.splits import DEV, NONE, TEST, TRAIN, UNDATED, Numbers
from annotator.workflow.models import OPEN, Assignment
from annotator.workflow.stages import Stage

# A million posts' facts fit in a few tens of megabytes this way.
_POST_DTYPE = np.dtype([("pk", "i8"), ("copy_key", "i8"), ("event", "i8"), ("control", "?"), ("time", "i8")])
ROWS_AT_A_TIME = 10_000


class PlannedPost(NamedTuple):
    split: int  # NONE for a post that is left out
    copy_key: int
    time: int  # in seconds since 1970, or UNDATED
    suggestions_shown: bool
    imported: bool
    simulated: bool


class SplitPlan:
    """Has a `PlannedPost` for each of `decided_posts`, in their order."""

    def __init__(self, project: Project, options: Options) -> None:
        self._project = project
        self._posts = np.fromiter(_post_rows(project), _POST_DTYPE)
        self._splits = self._choose_splits(options)
        self.size = int(np.count_nonzero(self._splits != NONE))
        self.left_out = _count_undecided(project)
        without_split = len(self._posts) - self.size
        if without_split:
            reason = "undated" if options.split == "time" else "copied_across_events"
            self.left_out[reason] = without_split

    @property
    def post_ids(self) -> Numbers:
        """Of the posts that are released."""
        return self._posts["pk"][self._splits != NONE]

    def __iter__(self) -> Iterator[PlannedPost]:
        votes = Assignment.objects.votes().filter(member__project=self._project)
        columns = [
            self._splits,
            self._posts["copy_key"],
            self._posts["time"],
            self._has_any(votes.filter(shown__suggestions__0__isnull=False)),
            self._has_any(votes.filter(member__kind=Member.Kind.IMPORTED, task__mention=None)),
            self._has_any(votes.filter(member__kind=Member.Kind.SIMULATED)),
        ]
        rows = np.rec.fromarrays(columns)
        # `tolist` is far quicker than reading rows one by one, but all at once would take much memory.
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            yield from map(PlannedPost._make, rows[start : start + ROWS_AT_A_TIME].tolist())

    def _has_any(self, votes: QuerySet[Assignment]) -> NDArray[np.bool_]:
        """For each post, whether one of these votes is on it."""
        post_ids = np.fromiter(votes.values_list("task__post", flat=True).iterator(), np.int64)
        return np.isin(self._posts["pk"], post_ids)

    def _choose_splits(self, options: Options) -> Numbers:
        keys = self._posts["copy_key"]
        if options.split == "event":
            return splits.by_event(keys, self._splits_of_events(options))
        if options.split == "time":
            if len(keys) and (self._posts["time"] == UNDATED).all():
                raise ValidationError({"split": "No decided post has a date, so they cannot be split by time."})
            return splits.by_time(keys, self._posts["time"], options.shares)
        similar_releases = self._project.releases.filter(options__split="random", options__shares=options.shares)
        earlier = earlier_splits(keys, similar_releases)
        return splits.at_random(keys, self._posts["control"], earlier, options.shares)

    def _splits_of_events(self, options: Options) -> Numbers:
        """For each post, the split of its event."""
        event_ids, event_of_post, counts = np.unique(self._posts["event"], return_inverse=True, return_counts=True)
        names: dict[Any, str] = dict(self._project.events.values_list("pk", "name"))
        sizes = {names[pk]: count for pk, count in zip(event_ids.tolist(), counts.tolist(), strict=True)}
        chosen = dict.fromkeys(options.dev_events, DEV) | dict.fromkeys(options.test_events, TEST)
        if empty := chosen.keys() - sizes.keys():
            raise ValidationError({"split": f"The event {min(empty)!r} has no decided post."})
        if not chosen and len(sizes) < 2:
            raise ValidationError({"split": "A split by event needs decided posts in two events or more."})
        chosen = chosen or splits.share_out_events(sizes, options.shares)
        event_splits = np.array([chosen.get(name, TRAIN) for name in sizes], np.int8)
        return event_splits[event_of_post]


def decided_posts(project: Project) -> QuerySet[Post]:
    return project.posts.filter(decided_at__isnull=False).order_by(bytewise("external_id"))


def bytewise(column: str) -> Collate:
    """An order that depends on neither the database's language nor the order of import."""
    return Collate(column, "BINARY" if connection.vendor == "sqlite" else "C")


def _post_rows(project: Project) -> Iterator[tuple[int, int, int, bool, float]]:
    rows = decided_posts(project).values_list("pk", "copy_key", "event", "sample", "posted_at")
    for pk, copy_key, event_id, sample, posted_at in rows.iterator():
        time = posted_at.timestamp() if posted_at else UNDATED
        yield pk, copy_key, event_id, sample == Sample.CONTROL, time


def _count_undecided(project: Project) -> dict[str, int]:
    tasks = project.tasks.filter(stage__in=[Stage.LABEL, Stage.REVIEW], state__in=OPEN, post__decided_at=None)
    waiting = dict(tasks.values_list("stage").annotate(Count("pk")))
    return {
        "being_labelled": waiting.get(Stage.LABEL, 0),
        "in_review": waiting.get(Stage.REVIEW, 0),
        "not_queued": project.posts.filter(decided_at=None).count() - sum(waiting.values()),
    }
