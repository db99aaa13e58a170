"""What every tagger takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from modelserver.progress import Progress, no_progress
from modelserver.text.spans import Span
from modelserver.text.tokens import Token

# Below a half, which favours recall: people review the output, and removing a span is less work than finding one.
LIKELY = 0.45
FAINT = 0.02


class Match(NamedTuple):
    """A stretch of a post that is the name of a place in the gazetteer."""

    start: int
    end: int
    level: str
    population: int
    local: bool | None  # whether the place is in one of the event's countries, if it has any
    kind: int  # 0 if this is its own name, 1 if another name, 2 if a code such as TX


class Example(NamedTuple):
    text: str
    spans: Sequence[Span] = ()
    event: str = ""
    matches: Sequence[Match] = ()  # from `matching.with_matches`; taggers also work without


class Guess(NamedTuple):
    """A stretch that may be a mention. A post's guesses may overlap."""

    start: int
    end: int
    chance: float
    types: Mapping[str, float]  # if it is a mention, the chance of each type


class Tagger(ABC):
    @abstractmethod
    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        """`dev` may choose when to stop, and is never learned from."""

    @abstractmethod
    def guess(self, examples: Sequence[Example]) -> list[list[Guess]]:
        """Never looks at the examples' spans."""

    def tag(self, examples: Sequence[Example]) -> list[list[Span]]:
        return [choose(guesses) for guesses in self.guess(examples)]


def choose(guesses: Iterable[Guess]) -> list[Span]:
    """The likely guesses that overlap no likelier one."""
    spans: list[Span] = []
    for start, end, chance, types in sorted(guesses, key=lambda guess: -guess.chance):
        if chance >= LIKELY and types:
            span = Span(start, end, max(types, key=types.__getitem__))
            if not any(map(span.overlaps, spans)):
                spans.append(span)
    return sorted(spans)


def stretches(
    tokens: Sequence[Token], begins: Sequence[float], continues: Sequence[float]
) -> Iterable[tuple[int, int, float]]:
    """From each token's chance of B and of I: the first and last token, and the chance, of each possible mention.

    Neighbouring tags hang together, so a mention is about as likely as its least likely part.
    """
    inside = [0.0, *(b + i for b, i in zip(begins, continues, strict=True))]
    for first in range(len(tokens)):
        # As in conlleval, an I that continues nothing starts a mention.
        chance = begins[first] + max(0.0, continues[first] - inside[first])
        for last in range(first, len(tokens)):
            if chance < FAINT:
                break
            goes_on = continues[last + 1] if last + 1 < len(tokens) else 0.0
            if (whole := min(chance, inside[last + 1] - goes_on)) >= FAINT:
                yield first, last, whole
            chance = min(chance, goes_on)
