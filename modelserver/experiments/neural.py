"""What the papers' neural taggers share: batches, choosing an epoch on dev, and going on from an earlier fit."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch

from modelserver.evaluation.span_scores import span_score
from modelserver.experiments.encoders import schedule
from modelserver.experiments.passages import Passage, passages
from modelserver.experiments.systems import Settings
from modelserver.progress import Progress, no_progress
from modelserver.tagging import devices, training
from modelserver.tagging.tagger import Example, Prediction, Tagger

# On a small corpus a tagger finds next to nothing for many epochs. Patience counts only from this dev F1 on.
MIN_F1_FOR_PATIENCE = 0.2


class NeuralTagger(Tagger):
    """Fitting it again goes on from all that it has learned; after `new_head`, from its encoder alone."""

    network: torch.nn.Module
    warmup: float | None = None

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.dev_scores: list[float] = []

    @abstractmethod
    def new_head(self, types: Sequence[str]) -> None: ...

    @abstractmethod
    def _groups(self) -> list[dict[str, Any]]:
        """Its weights, by learning rate."""

    @abstractmethod
    def _loss(self, batch: Sequence[Passage]) -> torch.Tensor: ...

    @abstractmethod
    def _read(self, batch: Sequence[Passage]) -> list[list[Prediction]]: ...

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        items = passages(examples, self.settings.clean, learning=True)
        self.dev_scores = []

        def score() -> float:
            f1 = span_score([example.spans for example in dev], self.tag(dev)).f1
            self.dev_scores.append(f1)
            if f1 >= MIN_F1_FOR_PATIENCE:
                return f1
            # Below any real score, and rising, so that each such epoch counts as the best so far.
            return -1 / len(self.dev_scores)

        training.train(
            self.network,
            lambda rng: self._batches(items, rng),
            self._loss,
            schedule(self.settings, self.warmup),
            score if any(example.spans for example in dev) else None,
            progress,
            self._groups(),
        )

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        predictions: list[list[Prediction]] = [[] for _ in examples]
        for batch in self._batches(passages(examples, self.settings.clean), random.Random(0)):
            for part, read in devices.predict_in_parts(batch, self._read):
                for passage, found in zip(part, read, strict=True):
                    predictions[passage.post] += found
        return predictions

    def _batches(self, items: Sequence[Passage], rng: random.Random) -> list[list[Passage]]:
        return training.batches_by_length(items, self.settings.batch_size, lambda item: len(item.words), rng)
