"""BERT-LMD (Suwaileh et al.): a classifier that reads a mention in its post together with one toponym."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from modelserver.experiments.encoders import load, schedule, tune_top
from modelserver.experiments.levels import RANKED_LEVELS
from modelserver.experiments.systems import Settings
from modelserver.gazetteer.toponyms import Toponym, same_place
from modelserver.linking.candidates import LinkExample
from modelserver.linking.ranker import Ranker
from modelserver.progress import Progress, no_progress
from modelserver.tagging import devices, training

Pair = tuple[str, str, int]  # the mention, the toponym, and 1 if that is what it means
MOST_PIECES = 160


class BertLmd(Ranker):
    def __init__(self, settings: Settings, dev: Sequence[LinkExample] = (), progress: Progress = no_progress) -> None:
        """`dev` chooses the epoch."""
        self.settings, self.dev, self.progress = settings, [it for it in dev if it.gold], progress
        self.model, self.tokenizer = load(
            settings.base, AutoModelForSequenceClassification, num_labels=2, ignore_mismatched_sizes=True
        )
        tune_top(self.model.base_model, settings.tuned_layers)
        self.dev_scores: list[float] = []

    def fit(self, examples: Sequence[LinkExample]) -> None:
        items, size = [pair for example in examples for pair in pairs(example)], self.settings.batch_size

        def loss(batch: Sequence[Pair]) -> torch.Tensor:
            wanted = torch.tensor([pair[2] for pair in batch], device=devices.device())
            return torch.nn.functional.cross_entropy(self._logits(batch), wanted)

        def score() -> float:
            right = (it.gold and same_place(place, it.gold) for it in self.dev for place, _ in self.rank(it)[:1])
            return sum(map(bool, right)) / len(self.dev)

        self.dev_scores = training.train(
            self.model,
            lambda rng: training.batches_by_length(items, size, lambda pair: len(pair[0] + pair[1]), rng),
            loss,
            schedule(self.settings, 0.1),
            score if self.dev else None,
            self.progress,
        )

    def scores(self, example: LinkExample) -> list[float]:
        batch = [_pair(example, candidate.toponym, 0) for candidate in example.candidates]
        scores: list[float] = []
        for _, logits in devices.predict_in_parts(batch, self._logits):
            scores += (logits[:, 1] - logits[:, 0]).tolist()
        return scores

    def _logits(self, batch: Sequence[Pair]) -> torch.Tensor:
        mentions, toponyms, _ = map(list, zip(*batch, strict=True))
        inputs = self.tokenizer(
            mentions, toponyms, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt"
        )
        return self.model(**inputs.to(devices.device())).logits.float()


def pairs(example: LinkExample) -> list[Pair]:
    """The gold place, and the top wrong candidate as its one negative.

    The gold is described by its candidate's record where it has one. Gazetteers word their addresses differently,
    and the model would otherwise learn to tell the right place by its source.
    """
    if not example.gold:
        return []
    gold = example.gold if example.answer is None else example.candidates[example.answer].toponym
    wrong = [it.toponym for it in example.candidates if not same_place(it.toponym, example.gold)]
    return [_pair(example, gold, 1), *(_pair(example, place, 0) for place in wrong[:1])]


def _pair(example: LinkExample, place: Toponym, right: int) -> Pair:
    """The mention comes first, so that cutting a long post short never loses it."""
    around = [place["address"].get(level, "") for level in reversed(RANKED_LEVELS) if level != place["level"]]
    toponym = ", ".join(filter(None, [f"{place['name']} ({place['level']})", *around]))
    return f"{example.text[example.start : example.end]}: {example.text}", toponym, right
