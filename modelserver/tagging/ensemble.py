"""The product's tagger: the gazetteer tagger, the quick learner and a transformer, averaged."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from modelserver.progress import Progress, no_progress
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.gazetteer_tagger import untyped_predictions
from modelserver.tagging.tagger import MIN_PROBABILITY, Example, Prediction, Tagger, best_spans
from modelserver.text.spans import Span

# For each post, a transformer's predictions, or None if no transformer has read it.
TransformerOutput = Sequence[Sequence[Prediction] | None]

# With this many labelled mentions, the quick learner counts as much as the untrained taggers.
MENTIONS_FOR_HALF_WEIGHT = 40
# The most that the quick learner counts beside a pretrained model, which knows more about words that are new to it.
MAX_WEIGHT_ON_NEW_WORDS = 0.35
MAX_WEIGHT_ON_KNOWN_WORDS = 0.75
WEIGHT_BESIDE_TUNED = 0.5
QUICK_TYPE_WEIGHT = 0.55
TRANSFORMER_TYPE_WEIGHT = 0.45


class Transformer(Protocol):
    def predict(self, examples: Sequence[Example]) -> TransformerOutput: ...


class Ensemble(Tagger):
    """With nothing fitted, this is the tagger of a project that has no labels.

    `tuned` says that the transformer was fine-tuned on labels. Otherwise it is a pretrained NER model.
    """

    def __init__(self, quick: CrfTagger, transformer: Transformer | None = None, tuned: bool = False) -> None:
        self.quick = quick
        self.transformer = transformer
        self.tuned = tuned

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        self.quick.fit(examples)
        if isinstance(self.transformer, Tagger):
            self.transformer.fit(examples, dev, progress)
            self.tuned = True

    def predict(
        self, examples: Sequence[Example], from_transformer: TransformerOutput | None = None
    ) -> list[list[Prediction]]:
        """The transformer is slow, so a caller that has its output already can pass it in."""
        if from_transformer is None:
            from_transformer = self.transformer.predict(examples) if self.transformer else [None] * len(examples)
        from_quick = self.quick.predict_untyped(examples)
        untyped = list(map(self._combine, examples, from_quick, from_transformer))
        typed = self.quick.add_types(examples, untyped)
        return list(map(_average_types, typed, from_transformer))

    def tag(self, examples: Sequence[Example], from_transformer: TransformerOutput | None = None) -> list[list[Span]]:
        return [best_spans(predictions) for predictions in self.predict(examples, from_transformer)]

    def _combine(
        self, example: Example, from_quick: list[Prediction], from_transformer: Sequence[Prediction] | None
    ) -> list[Prediction]:
        pretrained = None if self.tuned else from_transformer
        combined = self._with_untrained(example, from_quick, pretrained)
        if self.tuned and from_transformer is not None:
            return _average(combined, from_transformer, lambda start, end: WEIGHT_BESIDE_TUNED)
        return combined

    def _with_untrained(
        self, example: Example, from_quick: list[Prediction], pretrained: Sequence[Prediction] | None
    ) -> list[Prediction]:
        """Average the quick learner with the taggers that need no training. Its weight grows with the labels."""
        weight = self.quick.mentions / (self.quick.mentions + MENTIONS_FOR_HALF_WEIGHT)

        def quick_weight(start: int, end: int) -> float:
            if pretrained is None:
                return weight
            if self.quick.has_new_word(example.text[start:end]):
                return min(weight, MAX_WEIGHT_ON_NEW_WORDS)
            return min(weight, MAX_WEIGHT_ON_KNOWN_WORDS)

        # A CRF needs many labels to believe a name, but a name that someone has marked should be suggested at once.
        untrained = untyped_predictions(example, pretrained) + self.quick.predict_marked_names(example)
        untrained.sort(key=lambda prediction: prediction.probability)
        return _average(from_quick, untrained, quick_weight)


def _average(
    first: Iterable[Prediction], second: Iterable[Prediction], weight_of_first: Callable[[int, int], float]
) -> list[Prediction]:
    """Where one side predicts the same offsets twice, its later prediction counts."""
    in_first = {prediction.offsets: prediction.probability for prediction in first}
    in_second = {prediction.offsets: prediction.probability for prediction in second}
    averaged = []
    for offsets in sorted(in_first.keys() | in_second.keys()):
        weight = weight_of_first(*offsets)
        probability = weight * in_first.get(offsets, 0.0) + (1 - weight) * in_second.get(offsets, 0.0)
        if probability >= MIN_PROBABILITY:
            averaged.append(Prediction(*offsets, probability, {}))
    return averaged


def _average_types(predictions: list[Prediction], from_transformer: Sequence[Prediction] | None) -> list[Prediction]:
    """Only the quick learner's type codes are kept, since the transformer's may be out of date."""
    if not from_transformer:
        return predictions
    transformer_types = {prediction.offsets: prediction.types for prediction in from_transformer}
    averaged = []
    for prediction in predictions:
        if other := transformer_types.get(prediction.offsets):
            types = {}
            for code, probability in prediction.types.items():
                types[code] = QUICK_TYPE_WEIGHT * probability + TRANSFORMER_TYPE_WEIGHT * other.get(code, 0.0)
            prediction = prediction._replace(types=types)
        averaged.append(prediction)
    return averaged
