"""What every tagger takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from modelserver.progress import Progress, no_progress
from modelserver.text.spans import Span
from modelserver.text.tokens import Token

# Below a half, which favours recall: people review the output, and removing a span is less work than finding one.
THRESHOLD = 0.45
# Less likely predictions are dropped at once.
MIN_PROBABILITY = 0.02


class Match(NamedTuple):
    """A part of a post that is the name of a place in the gazetteer."""

    start: int
    end: int
    level: str
    population: int
    local: bool | None  # whether the place is in one of the event's countries, if it has any
    name_kind: int  # 0 if this is its own name, 1 if another name, 2 if a code such as TX


class Example(NamedTuple):
    text: str
    spans: Sequence[Span] = ()
    event: str = ""
    matches: Sequence[Match] = ()  # from `gazetteer_matches.with_matches`; taggers also work without


class Prediction(NamedTuple):
    """A part of a post that may be a mention. A post's predictions may overlap."""

    start: int
    end: int
    probability: float
    types: Mapping[str, float]  # if it is a mention, the probability of each type

    @property
    def offsets(self) -> tuple[int, int]:
        return self.start, self.end


class Tagger(ABC):
    @abstractmethod
    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        """`dev` may choose when to stop, and is never learned from."""

    @abstractmethod
    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        """Never looks at the examples' spans."""

    def tag(self, examples: Sequence[Example]) -> list[list[Span]]:
        return [best_spans(predictions) for predictions in self.predict(examples)]


def best_spans(predictions: Iterable[Prediction]) -> list[Span]:
    """The likely predictions that overlap no likelier one, each with its likeliest type."""
    spans: list[Span] = []
    for start, end, probability, types in sorted(predictions, key=lambda prediction: -prediction.probability):
        if probability >= THRESHOLD and types:
            span = Span(start, end, max(types, key=types.__getitem__))
            if not any(map(span.overlaps, spans)):
                spans.append(span)
    return sorted(spans)


def possible_mentions(
    tokens: Sequence[Token], begins: Sequence[float], continues: Sequence[float]
) -> Iterator[tuple[int, int, float]]:
    """From each token's probability of B and of I: each possible mention's first token, last token and probability.

    Neighbouring tags are strongly correlated, so a mention is about as likely as its least likely part.
    """
    inside = [b + i for b, i in zip(begins, continues, strict=True)]
    for first in range(len(tokens)):
        # As in conlleval, an I that continues nothing starts a mention.
        previous_inside = inside[first - 1] if first else 0.0
        so_far = begins[first] + max(0.0, continues[first] - previous_inside)
        for last in range(first, len(tokens)):
            if so_far < MIN_PROBABILITY:
                break
            goes_on = continues[last + 1] if last + 1 < len(tokens) else 0.0
            probability = min(so_far, inside[last] - goes_on)
            if probability >= MIN_PROBABILITY:
                yield first, last, probability
            so_far = min(so_far, goes_on)
