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
MAX_AFFIX = 6  # characters
NEARBY_WORDS = 4


class StanfordTagger(Tagger):
    def __init__(self, settings: Settings) -> None:
        self.clean = settings.clean
        self.weights = b""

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
    lower = ["^", *(word.lower() for word in words), "$"]
    shapes = ["^", *map(shape, words), "$"]
    rows = []
    for index, word in enumerate(words, 1):
        before, current, after = lower[index - 1 : index + 2]
        row = [
            "bias",
            f"word:{word}",
            f"lower:{current}",
            f"-1:{before}",
            f"+1:{after}",
            f"-1,0:{before}|{current}",
            f"0,+1:{current}|{after}",
        ]
        row += [f"shape{step}:{shapes[index + step]}" for step in (-1, 0, 1)]
        row.append("shapes:" + "|".join(shapes[index - 1 : index + 2]))
        affix_sizes = range(1, min(MAX_AFFIX, len(word)) + 1)
        row += [f"head:{current[:size]}" for size in affix_sizes]
        row += [f"tail:{current[-size:]}" for size in affix_sizes]
        row += [f"left:{other}" for other in lower[max(1, index - NEARBY_WORDS) : index]]
        row += [f"right:{other}" for other in lower[index + 1 : index + 1 + NEARBY_WORDS]]
        rows.append(row)
    return rows


def shape(word: str) -> str:
    """`Xx` for Kochi, and `X-9` for I-95."""
    return "".join(sign for sign, _ in groupby(map(_character_shape, word)))


def _character_shape(character: str) -> str:
    if character.isupper():
        return "X"
    if character.isalpha():
        return "x"
    return "9" if character.isdigit() else character
