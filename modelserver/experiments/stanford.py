"""A linear-chain CRF on word and character features, after Stanford NER (Finkel, Grenager and Manning 2005)."""

import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import pycrfsuite

from modelserver.experiments.passages import passages, tagged
from modelserver.experiments.systems import Settings
from modelserver.progress import Progress, no_progress
from modelserver.tagging.tagger import Example, Prediction, Tagger

PARAMETERS = {"c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
AFFIX, NEARBY = 6, 4


class StanfordTagger(Tagger):
    def __init__(self, settings: Settings) -> None:
        self.clean, self.weights = settings.clean, b""

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        trainer = pycrfsuite.Trainer(params=PARAMETERS, verbose=False)
        for passage in passages(examples, self.clean, learning=True):
            trainer.append(features(passage.words), passage.tags)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/weights")
            self.weights = Path(folder, "weights").read_bytes()

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        model = pycrfsuite.Tagger()
        model.open_inmemory(self.weights)
        predictions: list[list[Prediction]] = [[] for _ in examples]
        for passage in passages(examples, self.clean):
            predictions[passage.post] += tagged(passage, model.tag(features(passage.words)))
        return predictions


def features(words: Sequence[str]) -> list[list[str]]:
    lower, shapes = ["^", *(word.lower() for word in words), "$"], ["^", *map(shape, words), "$"]
    return [
        [
            "bias", f"word:{word}", f"lower:{lower[at]}", f"-1:{lower[at - 1]}", f"+1:{lower[at + 1]}",
            f"-1,0:{lower[at - 1]}|{lower[at]}", f"0,+1:{lower[at]}|{lower[at + 1]}",
            *(f"shape{step}:{shapes[at + step]}" for step in (-1, 0, 1)), f"shapes:{'|'.join(shapes[at - 1 : at + 2])}",
            *(f"head:{lower[at][:size]}" for size in range(1, min(AFFIX, len(word)) + 1)),
            *(f"tail:{lower[at][-size:]}" for size in range(1, min(AFFIX, len(word)) + 1)),
            *(f"left:{other}" for other in lower[max(1, at - NEARBY) : at]),
            *(f"right:{other}" for other in lower[at + 1 : at + 1 + NEARBY]),
        ]
        for at, word in enumerate(words, 1)
    ]  # fmt: skip


def shape(word: str) -> str:
    signs = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return "".join(sign for sign, _ in groupby(signs))
