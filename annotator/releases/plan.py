"""The first pass over a project: which posts a release holds, in which split, and what it leaves out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Count, QuerySet
from django.db.models.functions import Collate

from annotator.posts.models import Post, Sample
from annotator.projects.models import Member, Project
from annotator.releases import splits
from annotator.releases.ledger import earlier_splits
from annotator.releases.options import Options
from annotator.releases.splits import DEV, NONE, TEST, TRAIN, UNDATED, Numbers
from annotator.workflow.models import OPEN, Assignment
from annotator.workflow.stages import Stage

_POST = np.dtype([("pk", "i8"), ("copy_key", "i8"), ("event", "i8"), ("control", "?"), ("time", "i8")])


class Placed(NamedTuple):
    split: int
    copy_key: int
    time: int  # in seconds since 1970, or UNDATED
    suggestions_shown: bool
    imported: bool
    simulated: bool


class Plan:
    """Has an entry for each of `decided_posts`, in their order."""

    def __init__(self, project: Project, options: Options) -> None:
        rows = decided_posts(project).values_list("pk", "copy_key", "event", "sample", "posted_at").iterator()
        self._posts = np.fromiter(
            ((*ids, sample == Sample.CONTROL, at.timestamp() if at else UNDATED) for *ids, sample, at in rows), _POST
        )
        self._project = project
        self._splits = self._split(options)
        self.size = int(np.count_nonzero(self._splits != NONE))
        self.left_out = _undecided(project)
        if self.size < len(self._posts):
            self.left_out["undated" if options.split == "time" else "copied_across_events"] = (
                len(self._posts) - self.size
            )

    @property
    def post_ids(self) -> Numbers:
        """Of the posts that are released."""
        return self._posts["pk"][self._splits != NONE]

    def __iter__(self) -> Iterator[Placed]:
        votes = Assignment.objects.votes().filter(member__project=self._project)
        marks = [
            np.isin(self._posts["pk"], np.fromiter(some.values_list("task__post", flat=True).iterator(), np.int64))
            for some in (
                votes.filter(shown__suggestions__0__isnull=False),
                votes.filter(member__kind=Member.Kind.IMPORTED, task__mention=None),
                votes.filter(member__kind=Member.Kind.SIMULATED),
            )
        ]
        columns = np.rec.fromarrays([self._splits, self._posts["copy_key"], self._posts["time"], *marks])
        for start in range(0, len(columns), 10_000):
            yield from map(Placed._make, columns[start : start + 10_000].tolist())

    def _split(self, options: Options) -> Numbers:
        keys = self._posts["copy_key"]
        if options.split == "event":
            return splits.by_event(keys, self._splits_of_events(options))
        if options.split == "time":
            if len(keys) and (self._posts["time"] == UNDATED).all():
                raise ValidationError({"split": "No decided post has a date, so they cannot be split by time."})
            return splits.by_time(keys, self._posts["time"], options.shares)
        alike = self._project.releases.filter(options__split="random", options__shares=options.shares)
        return splits.at_random(keys, self._posts["control"], earlier_splits(keys, alike), options.shares)

    def _splits_of_events(self, options: Options) -> Numbers:
        ids, event, counts = np.unique(self._posts["event"], return_inverse=True, return_counts=True)
        names: dict[Any, str] = dict(self._project.events.values_list("pk", "name"))
        sizes = {names[pk]: count for pk, count in zip(ids.tolist(), counts.tolist(), strict=True)}
        chosen = dict.fromkeys(options.dev_events, DEV) | dict.fromkeys(options.test_events, TEST)
        if empty := chosen.keys() - sizes.keys():
            raise ValidationError({"split": f"The event {min(empty)!r} has no decided post."})
        if not chosen and len(sizes) < 2:
            raise ValidationError({"split": "A split by event needs decided posts in two events or more."})
        chosen = chosen or splits.share_out_events(sizes, options.shares)
        return np.array([chosen.get(name, TRAIN) for name in sizes], np.int8)[event]


def decided_posts(project: Project) -> QuerySet[Post]:
    return project.posts.filter(decided_at__isnull=False).order_by(bytewise("external_id"))


def bytewise(column: str) -> Collate:
    """An order that depends on neither the database's language nor the order of import."""
    return Collate(column, "BINARY" if connection.vendor == "sqlite" else "C")


def _undecided(project: Project) -> dict[str, int]:
    tasks = project.tasks.filter(stage__in=[Stage.LABEL, Stage.REVIEW], state__in=OPEN, post__decided_at=None)
    waiting = dict(tasks.values_list("stage").annotate(Count("pk")))
    return {
        "being_labelled": waiting.get(Stage.LABEL, 0),
        "in_review": waiting.get(Stage.REVIEW, 0),
        "not_queued": project.posts.filter(decided_at=None).count() - sum(waiting.values()),
    }
