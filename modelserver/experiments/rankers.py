"""IDRISI-D's baselines, as that paper describes them."""

import math
from collections.abc import Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from modelserver.experiments.levels import RANKED_LEVELS, right_at
from modelserver.experiments.systems import ExperimentError
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import LinkExample
from modelserver.linking.features import candidate_features
from modelserver.linking.ranker import Ranker


class GazetteerOrder(Ranker):
    def fit(self, examples: Sequence[LinkExample]) -> None:
        """It learns nothing."""

    def scores(self, example: LinkExample) -> list[float]:
        return [1 / (1 + position) for position in range(len(example.candidates))]


class Hierarchy(GazetteerOrder):
    """GeoLocator 2 prefers what holds or lies in the post's other mentions; GeoLocator 3 then goes by population.

    Ties keep the gazetteer's order.
    """

    def __init__(self, by_population: bool) -> None:
        self.by_population = by_population

    def scores(self, example: LinkExample) -> list[float]:
        scores = []
        for candidate in example.candidates:
            place = candidate.toponym
            related = sum(lies_in(place, other) or lies_in(other, place) for other in example.neighbours)
            # No population reaches 10**11, so this stays below 1 and only breaks ties.
            tie_break = _size(place) / 11 if self.by_population else 0.0
            scores.append(1 + related + tie_break)
        return scores


class Svm(Ranker):
    """As geoparsepy's: a classifier of candidates by their type, population and other names."""

    def fit(self, examples: Sequence[LinkExample]) -> None:
        rows = []
        right = []
        for example in examples:
            if example.gold:
                rows += self._rows(example)
                right += [same_place(candidate.toponym, example.gold) for candidate in example.candidates]
        if len(set(right)) < 2:
            raise ExperimentError(
                "The SVM needs both right and wrong candidates in the train split. Link more mentions."
            )
        classifier = LinearSVC(class_weight="balanced", dual=False)
        self.model = make_pipeline(DictVectorizer(sparse=False), StandardScaler(), classifier).fit(rows, right)

    def scores(self, example: LinkExample) -> list[float]:
        return self.model.decision_function(self._rows(example)).tolist() if example.candidates else []

    def _rows(self, example: LinkExample) -> list[dict[str, float]]:
        rows = []
        for candidate, features in zip(example.candidates, candidate_features(example), strict=True):
            place = candidate.toponym
            row = {name: features[name] for name in ("own name", "any name", "same stem", "likeness")}
            row[place["level"]] = 1
            row["size"] = _size(place)
            row["other names"] = len(place.get("names", ()))
            rows.append(row)
        return rows


def lies_in(inner: Toponym, outer: Toponym) -> bool:
    level = outer["level"]
    return level in RANKED_LEVELS and inner["level"] != level and right_at(inner, outer, level)


def _size(place: Toponym) -> float:
    return math.log10(1 + place.get("population", 0))
