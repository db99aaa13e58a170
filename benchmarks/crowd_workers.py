"""Simulated workers. Their error rates are assumed, not measured on people, and their errors are independent."""

import random
from collections.abc import Iterator, Sequence

from benchmarks.idrisi import CODES
from modelserver.text.spans import Span
from modelserver.text.tokens import tokenize

BAD = ("sloppy", "accept-everything", "mark-nothing")
# The range of a worker's chance of erring on a mention, and their chance of submitting a suggestion unread.
HABITS = {
    "careful": (0.03, 0.12, 0.05),
    "careful, twice the errors": (0.06, 0.24, 0.10),
    "sloppy": (0.40, 0.60, 0.30),
    "accept-everything": (0, 0, 1),
    "mark-nothing": (0, 0, 0),
}
TYPES = list(CODES.values())


class Worker:
    def __init__(self, kind: str, seed: str) -> None:
        self.kind, self.chance = kind, random.Random(seed)
        least, most, self.unread = HABITS[kind]
        self.slips = self.chance.uniform(least, most)

    def label(self, text: str, gold: Sequence[Span], suggested: Sequence[Span]) -> list[Span]:
        chance = self.chance
        if self.kind == "mark-nothing":
            return []
        if self.kind == "accept-everything" or (suggested and chance.random() < self.unread):
            return list(suggested)
        spans = [self._wrong(span, text) if chance.random() < self.slips else span for span in gold]
        # A false suggestion is overlooked as often as a mention is, and now and then a word is taken for a place.
        spans += [span for span in suggested if not any(map(span.overlaps, gold)) and chance.random() < self.slips]
        if chance.random() < self.slips / 3:
            spans.append(Span(*chance.choice(tokenize(text)), chance.choice(TYPES)))
        kept: list[Span] = []
        for span in spans:
            if span and not any(map(span.overlaps, kept)):
                kept.append(span)
        return sorted(kept)

    def _wrong(self, span: Span, text: str) -> Span | None:
        """Missed, given another type, or stretched over the next word."""
        retyped = span._replace(type=self.chance.choice([code for code in TYPES if code != span.type]))
        end = next((end for start, end in tokenize(text) if start >= span.end), None)
        return self.chance.choice([None, retyped, span._replace(end=end) if end else retyped])


def arrivals(seed: int) -> Iterator[str]:
    """Three of every ten are bad, one of each kind."""
    chance = random.Random(seed)
    while True:
        yield from chance.sample([*BAD, *["careful"] * 7], 10)
