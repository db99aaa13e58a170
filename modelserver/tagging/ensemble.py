"""The product's tagger: the quick learner and a transformer, each making up for the other."""

from collections.abc import Callable, Iterable, Sequence

from modelserver.progress import Progress, no_progress
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.gazetteer_tagger import untyped_guesses
from modelserver.tagging.tagger import FAINT, Example, Guess, Tagger

Reading = Sequence[Guess] | None  # a transformer's guesses for a post, if one has read it
HALF_TRUST = 40  # mentions, after which the quick learner counts as much as what was known before any


class Ensemble(Tagger):
    """Unfitted, it is the tagger for a project with no labels; `network` is then a pretrained NER model or none."""

    def __init__(self, quick: CrfTagger, network: Tagger | None = None) -> None:
        self.quick, self.network, self.tuned = quick, network, False

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        self.quick.fit(examples)
        if self.network:
            self.network.fit(examples, dev, progress)
            self.tuned = True

    def guess(self, examples: Sequence[Example]) -> list[list[Guess]]:
        readings = self.network.guess(examples) if self.network else [None] * len(examples)
        return blend(self.quick, examples, readings, self.tuned)


def blend(quick: CrfTagger, examples: Sequence[Example], readings: Sequence[Reading], tuned: bool) -> list[list[Guess]]:
    """Readings are given rather than made, since they are slow to make and outlive many a quick learner."""
    mixed = []
    for example, own, reading in zip(examples, quick.untyped(examples), readings, strict=True):
        found = _with_what_was_known(quick, example, own, None if tuned else reading)
        mixed.append(_mix(found, reading, lambda *_: 0.5) if tuned and reading is not None else found)
    typed = quick.typed(examples, mixed)
    return [
        [_with_types(guess, reading or ()) for guess in found] for found, reading in zip(typed, readings, strict=True)
    ]


def _with_what_was_known(quick: CrfTagger, example: Example, own: list[Guess], pretrained: Reading) -> list[Guess]:
    def trust(start: int, end: int) -> float:
        earned = quick.mentions / (quick.mentions + HALF_TRUST)
        if pretrained is None:
            return earned
        # Of a word that the quick learner has never met, a pretrained model knows more.
        return min(earned, 0.35 if quick.is_new(example.text[start:end]) else 0.75)

    # A CRF needs many labels to believe a name, but a name that someone has marked should be suggested at once.
    known = sorted((*untyped_guesses(example, pretrained), *quick.remembered(example)), key=lambda it: it.chance)
    return _mix(own, known, trust)


def _mix(first: Iterable[Guess], second: Iterable[Guess], weight: Callable[[int, int], float]) -> list[Guess]:
    """`weight` gives the first's for a stretch. Of two guesses on one side for one stretch, the later counts."""
    a, b = ({guess[:2]: guess.chance for guess in side} for side in (first, second))
    weights = {where: weight(*where) for where in sorted(a.keys() | b.keys())}
    chances = {where: own * a.get(where, 0.0) + (1 - own) * b.get(where, 0.0) for where, own in weights.items()}
    return [Guess(start, end, chance, {}) for (start, end), chance in chances.items() if chance >= FAINT]


def _with_types(guess: Guess, reading: Iterable[Guess]) -> Guess:
    """Only the quick learner's codes are kept: it has the project's, where the transformer's may be out of date."""
    other = next((other.types for other in reading if other[:2] == guess[:2]), None)
    if not other:
        return guess
    return guess._replace(types={code: 0.55 * own + 0.45 * other.get(code, 0.0) for code, own in guess.types.items()})
