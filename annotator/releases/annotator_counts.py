"""How many people worked on each released item. The project's settings only say what was intended."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from annotator.posts.models import Post
from annotator.releases.splits import Numbers
from annotator.workflow.models import Assignment, Link
from annotator.workflow.stages import Stage
from modelserver.slicing import slices

POSTS_PER_QUERY = 500
Item = tuple[int, int | None]  # a post's id, and a mention's if the item is a mention


class Vote(NamedTuple):
    stage: str
    member_id: int


def count_annotators(post_ids: Numbers) -> dict[str, list[dict[str, Any]]]:
    """How many posts, and how many mentions, were settled in each way and by how many people."""
    labelling: Counter[tuple[str, int, int]] = Counter()
    linking: Counter[tuple[int, int]] = Counter()
    for batch in slices(map(int, np.sort(post_ids)), POSTS_PER_QUERY):
        votes_by_item = _latest_votes(batch)

        for post_id, decided_by in Post.objects.filter(pk__in=batch).values_list("pk", "decided_by"):
            votes = [] if decided_by == Post.DecidedBy.IMPORT else votes_by_item[post_id, None]
            labels = [vote for vote in votes if vote.stage == Stage.LABEL]
            labelling[decided_by, _count_people(labels), _count_people(votes)] += 1

        links = Link.objects.current().filter(mention__post__in=batch, mention__retired_at=None)
        for post_id, mention_id, phase in links.values_list("mention__post", "mention", "phase"):
            votes = [] if phase == Link.IMPORTED else votes_by_item[post_id, mention_id]
            linking[phase, _count_people(votes)] += 1
    return {
        "labelling": _as_rows(labelling, ("decided_by", "annotators", "people")),
        "linking": _as_rows(linking, ("phase", "people")),
    }


def _latest_votes(post_ids: list[int]) -> defaultdict[Item, list[Vote]]:
    """For each of these posts and their mentions, the votes of its latest round."""
    assignments = Assignment.objects.votes().filter(task__post__in=post_ids).order_by("-task__round")
    rows = assignments.values_list("task__post_id", "task__mention_id", "task__round", "task__stage", "member_id")
    latest_round: dict[Item, int] = {}
    votes: defaultdict[Item, list[Vote]] = defaultdict(list)
    for post_id, mention_id, round_number, stage, member_id in rows:
        item = (post_id, mention_id)
        latest_round.setdefault(item, round_number)
        if round_number == latest_round[item]:
            votes[item].append(Vote(stage, member_id))
    return votes


def _count_people(votes: list[Vote]) -> int:
    return len({vote.member_id for vote in votes})


def _as_rows(counts: Counter[Any], fields: tuple[str, ...]) -> list[dict[str, Any]]:
    return [dict(zip(fields, values, strict=True), count=counts[values]) for values in sorted(counts)]
