"""A split's figures, each with a 95% interval from resampling its posts."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from modelserver.evaluation import bootstrap, span_scores
from modelserver.experiments.levels import RANKED_LEVELS, counts_at, right_at
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym, distance_km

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
    posts = Resampled(range(len(texts)))
    scores = []
    post_f1s = []
    for text, gold_spans, found_spans in zip(texts, gold, found, strict=True):
        scores.append(span_scores.span_score([gold_spans], [found_spans]))
        post_f1s.append(span_scores.post_f1([text], [gold_spans], [found_spans]))
    right, given, wanted = map(posts.total, zip(*scores, strict=True))
    _, intervals = posts.figures(
        precision=bootstrap.ratio(right, given),
        recall=bootstrap.ratio(right, wanted),
        f1=bootstrap.ratio(2 * right, given + wanted),
        post_f1=posts.mean(post_f1s),
    )
    by_type = {code: score_figures(score) for code, score in span_scores.scores_by_type(gold, found).items()}
    return span_scores.summary(texts, gold, found) | {"intervals": intervals, "by_type": by_type}


def score_figures(score: span_scores.Score) -> Figures:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, "mentions": score.gold}


class Ranked(NamedTuple):
    post: int
    gold: Toponym
    places: Sequence[Toponym]  # best first

    @property
    def error_km(self) -> float:
        return distance_km(self.places[0], self.gold) if self.places else np.inf

    def has_gold(self, in_first: int | None = None) -> bool:
        return any(same_place(place, self.gold) for place in self.places[:in_first])

    def rank_at(self, level: str) -> float:
        """From 1, of the first place that is right at this level."""
        for rank, place in enumerate(self.places, 1):
            if right_at(place, self.gold, level):
                return rank
        return np.inf


def linking_figures(mentions: Sequence[Ranked]) -> Figures:
    """A mention with no candidate is a miss, and has no error distance."""
    posts = Resampled(mention.post for mention in mentions)
    values, intervals = posts.figures(
        accuracy=posts.mean([mention.has_gold(in_first=1) for mention in mentions]),
        coverage=posts.mean([mention.has_gold() for mention in mentions]),
        within_161_km=posts.mean([mention.error_km <= NEAR_KM for mention in mentions]),
    )
    answered = [mention for mention in mentions if mention.places]
    values |= {"mentions": len(mentions), "answered": len(answered), "median_km": None, "mean_km": None}
    if answered:
        errors = [mention.error_km for mention in answered]
        posts = Resampled(mention.post for mention in answered)
        distances, distance_intervals = posts.figures(median_km=posts.median(errors), mean_km=posts.mean(errors))
        values |= distances
        intervals |= distance_intervals
    levels = {level: _mrr_figures(mentions, level) for level in RANKED_LEVELS}
    return values | {"intervals": intervals, "levels": levels}


def _mrr_figures(mentions: Sequence[Ranked], level: str) -> Figures:
    counted = [mention for mention in mentions if counts_at(mention.gold, level)]
    if not counted:
        return {"mentions": 0, "intervals": {}} | {f"mrr@{cutoff}": None for cutoff in CUTOFFS}
    ranks = [mention.rank_at(level) for mention in counted]
    posts = Resampled(mention.post for mention in counted)
    measured = {}
    for cutoff in CUTOFFS:
        measured[f"mrr@{cutoff}"] = posts.mean([1 / rank if rank <= cutoff else 0 for rank in ranks])
    values, intervals = posts.figures(**measured)
    return {"mentions": len(counted), "intervals": intervals} | values
