"""A split's figures, each with a 95% interval from resampling its posts."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from modelserver.evaluation import bootstrap, span_scores
from modelserver.experiments.levels import RANKED_LEVELS, counts_at, right_at
from modelserver.gazetteer.toponyms import Toponym, distance_km, same_place

Figures = dict[str, Any]
NEAR_KM = 161
CUTOFFS = (1, 3, 5)


class Resampled:
    """Rows of values, each row from one of the posts, which are numbered in order."""

    def __init__(self, posts: Iterable[int]) -> None:
        self.blocks = np.unique(list(posts), return_inverse=True)[1] % bootstrap.BLOCKS
        self.used = set(self.blocks.tolist())
        self.weights = bootstrap.block_weights(self.used)

    def total(self, values: Sequence[float]) -> bootstrap.Draws:
        return np.bincount(self.blocks, values, bootstrap.BLOCKS) @ self.weights

    def mean(self, values: Sequence[float]) -> bootstrap.Draws:
        return bootstrap.ratio(self.total(values), self.total([1] * len(values)))

    def median(self, values: Sequence[float]) -> bootstrap.Draws:
        return np.array([np.median(np.repeat(values, draw[self.blocks].astype(int))) for draw in self.weights.T])

    def figures(self, **measured: bootstrap.Draws) -> tuple[Figures, Figures]:
        """Their values, and their intervals."""
        values = {name: None if np.isnan(draws[0]) else float(draws[0]) for name, draws in measured.items()}
        return values, {name: bootstrap.interval(draws, len(self.used)) for name, draws in measured.items()}


def tagging_figures(texts: Sequence[str], gold: span_scores.Posts, found: span_scores.Posts) -> Figures:
    posts, pairs = Resampled(range(len(texts))), [([a], [b]) for a, b in zip(gold, found, strict=True)]
    right, given, wanted = map(posts.total, zip(*(span_scores.span_score(*pair) for pair in pairs), strict=True))
    _, intervals = posts.figures(
        precision=bootstrap.ratio(right, given),
        recall=bootstrap.ratio(right, wanted),
        f1=bootstrap.ratio(2 * right, given + wanted),
        post_f1=posts.mean([span_scores.post_f1([text], *pair) for text, pair in zip(texts, pairs, strict=True)]),
    )
    by_type = {code: three_figures(score) for code, score in span_scores.scores_by_type(gold, found).items()}
    return span_scores.summary(texts, gold, found) | {"intervals": intervals, "by_type": by_type}


def three_figures(score: span_scores.Score) -> Figures:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, "mentions": score.wanted}


class Ranked(NamedTuple):
    post: int
    gold: Toponym
    places: Sequence[Toponym]  # best first


def linking_figures(mentions: Sequence[Ranked]) -> Figures:
    """A mention with no candidate is a miss, and has no error distance."""
    answered = [it for it in mentions if it.places]
    errors = [distance_km(it.places[0], it.gold) for it in answered]
    posts = Resampled(it.post for it in mentions)
    values, intervals = posts.figures(
        accuracy=posts.mean([any(same_place(place, it.gold) for place in it.places[:1]) for it in mentions]),
        coverage=posts.mean([any(same_place(place, it.gold) for place in it.places) for it in mentions]),
        within_161_km=posts.mean([any(distance_km(p, it.gold) <= NEAR_KM for p in it.places[:1]) for it in mentions]),
    )
    values |= {"mentions": len(mentions), "answered": len(answered), "median_km": None, "mean_km": None}
    if answered:
        posts = Resampled(it.post for it in answered)
        more, their_intervals = posts.figures(median_km=posts.median(errors), mean_km=posts.mean(errors))
        values, intervals = values | more, intervals | their_intervals
    return values | {"intervals": intervals, "levels": {level: _at_level(mentions, level) for level in RANKED_LEVELS}}


def _at_level(mentions: Sequence[Ranked], level: str) -> Figures:
    counted = [it for it in mentions if counts_at(it.gold, level)]
    if not counted:
        return {"mentions": 0, "intervals": {}} | {f"mrr@{cutoff}": None for cutoff in CUTOFFS}
    ranks = [
        next((rank for rank, place in enumerate(it.places, 1) if right_at(place, it.gold, level)), np.inf)
        for it in counted
    ]
    posts = Resampled(it.post for it in counted)
    values, intervals = posts.figures(
        **{f"mrr@{cutoff}": posts.mean([(rank <= cutoff) / rank for rank in ranks]) for cutoff in CUTOFFS}
    )
    return {"mentions": len(counted), "intervals": intervals} | values
