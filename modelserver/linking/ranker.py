"""Ordering the toponyms that a mention may mean."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import LinkExample
from modelserver.linking.features import Features, candidate_features

# `python -m benchmarks.learning_priors` fits these weights to IDRISI's train split.
PRIOR_FILE = Path(__file__).parent / "weights" / "ranker_prior.json"
PRIOR: Features = json.loads(PRIOR_FILE.read_bytes())
MAX_SCORE = 50  # keeps exp() from overflowing


class Ranker(ABC):
    @abstractmethod
    def fit(self, examples: Sequence[LinkExample]) -> None: ...

    @abstractmethod
    def scores(self, example: LinkExample) -> list[float]:
        """One for each candidate. Above zero, it is likelier than "none of these". Never looks at the gold."""

    def rank(self, example: LinkExample) -> list[tuple[Toponym, float]]:
        toponyms = [candidate.toponym for candidate in example.candidates]
        scored = zip(toponyms, self.scores(example), strict=True)
        return sorted(scored, key=lambda pair: -pair[1])


class LinearRanker(Ranker):
    """A softmax over the candidates and "none of these". `l2` penalises moving away from the starting weights."""

    def __init__(self, weights: Mapping[str, float] = PRIOR, l2: float = 3.0) -> None:
        self.weights = dict(weights)
        self.l2 = l2

    def scores(self, example: LinkExample) -> list[float]:
        return [self._score(features) for features in candidate_features(example)]

    def _score(self, features: Features) -> float:
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    def fit(self, examples: Sequence[LinkExample]) -> None:
        # Imported here, as the web process only ever scores.
        import numpy as np
        from scipy.optimize import minimize

        # One row for each candidate of each example.
        rows = []
        gold_flags = []
        example_numbers = []
        for number, example in enumerate(example for example in examples if example.candidates):
            gold_index = example.gold_index
            for index, features in enumerate(candidate_features(example)):
                rows.append(features)
                gold_flags.append(index == gold_index)
                example_numbers.append(number)
        if not rows:
            return
        names = list(rows[0])
        values = np.array([[row[name] for name in names] for row in rows], float)
        is_gold = np.array(gold_flags, float)
        example_of_row = np.array(example_numbers)
        prior = np.array([self.weights.get(name, 0.0) for name in names])

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = values @ weights
            shift = weights - prior
            odds = np.exp(np.minimum(scores, MAX_SCORE))
            # "None of these" always scores zero, which adds 1 to each total.
            totals = 1 + np.bincount(example_of_row, odds)
            loss = np.log(totals).sum() - scores @ is_gold + self.l2 * shift @ shift / 2
            gradient = values.T @ (odds / totals[example_of_row] - is_gold) + self.l2 * shift
            return loss, gradient

        fitted = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B").x
        self.weights = {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}
