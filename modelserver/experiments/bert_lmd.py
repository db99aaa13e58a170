"""BERT-LMD (Suwaileh et al.): a classifier that reads a mention in its post together with one toponym."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from modelserver.experiments.encoders import load, schedule, tune_top
from modelserver.experiments.levels import RANKED_LEVELS
from modelserver.experiments.systems import Settings
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.candidates import LinkExample
from modelserver.linking.ranker import Ranker
from modelserver.progress import Progress, no_progress
from modelserver.tagging import devices, training

Pair = tuple[str, str, int]  # the mention, the toponym, and 1 if that is what it means
MAX_PIECES = 160
WARMUP = 0.1


class BertLmd(Ranker):
    def __init__(self, settings: Settings, dev: Sequence[LinkExample] = (), progress: Progress = no_progress) -> None:
        """`dev` chooses the epoch."""
        self.settings = settings
        self.dev = [example for example in dev if example.gold]
        self.progress = progress
        self.model, self.tokenizer = load(
            settings.base, AutoModelForSequenceClassification, num_labels=2, ignore_mismatched_sizes=True
        )
        tune_top(self.model.base_model, settings.tuned_layers)
        self.dev_scores: list[float] = []

    def fit(self, examples: Sequence[LinkExample]) -> None:
        all_pairs = [pair for example in examples for pair in pairs(example)]
        size = self.settings.batch_size

        def loss(batch: Sequence[Pair]) -> torch.Tensor:
            targets = torch.tensor([pair[2] for pair in batch], device=devices.device())
            return torch.nn.functional.cross_entropy(self._logits(batch), targets)

        def score() -> float:
            right = 0
            for example in self.dev:
                ranked = self.rank(example)
                if ranked and example.gold and same_place(ranked[0][0], example.gold):
                    right += 1
            return right / len(self.dev)

        self.dev_scores = training.train(
            self.model,
            lambda rng: training.batches_by_length(all_pairs, size, lambda pair: len(pair[0] + pair[1]), rng),
            loss,
            schedule(self.settings, WARMUP),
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
            mentions, toponyms, padding=True, truncation=True, max_length=MAX_PIECES, return_tensors="pt"
        )
        return self.model(**inputs.to(devices.device())).logits.float()


def pairs(example: LinkExample) -> list[Pair]:
    """The gold place, and the top wrong candidate as its one negative.

    The gold is described by its candidate's record where it has one. Gazetteers word their addresses differently,
    and the model would otherwise learn to tell the right place by its source.
    """
    if not example.gold:
        return []
    gold = example.gold if example.gold_index is None else example.candidates[example.gold_index].toponym
    places = [candidate.toponym for candidate in example.candidates]
    wrong = [place for place in places if not same_place(place, example.gold)]
    return [_pair(example, gold, 1), *(_pair(example, place, 0) for place in wrong[:1])]


def _pair(example: LinkExample, place: Toponym, right: int) -> Pair:
    """The mention comes first, so that cutting a long post short never loses it."""
    around = [place["address"].get(level, "") for level in reversed(RANKED_LEVELS) if level != place["level"]]
    toponym = ", ".join(filter(None, [f"{place['name']} ({place['level']})", *around]))
    return f"{example.text[example.start : example.end]}: {example.text}", toponym, right
