"""Active learning: which posts would teach the tagger most."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence

from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.tagger import Example, Prediction
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain

Uncertainty = Callable[[Example, Sequence[Prediction]], float]
NEAR_COPY = 0.6  # the share of their words that two posts have in common
SETTLED = 0.3  # what is left of the doubt about a name after each chosen post that has it


def _doubt(prediction: Prediction) -> float:
    """The negative log of the chance that the likelier reading of the stretch, type and all, is right."""
    return -math.log(
        max(1 - prediction.probability, prediction.probability * max(prediction.types.values(), default=1.0), 1e-6)
    )


def least_confidence(example: Example, predictions: Sequence[Prediction]) -> float:
    """Culotta and McCallum (2005), as a negative log: it orders posts the same, and adds up over their predictions."""
    return sum(map(_doubt, predictions))


def mnlp(example: Example, predictions: Sequence[Prediction]) -> float:
    """Maximum normalised log-probability (Shen et al., 2018), which does not favour long posts."""
    return least_confidence(example, predictions) / max(1, len(tokenize(example.text)))


UNCERTAINTIES: dict[str, Uncertainty] = {"least-confidence": least_confidence, "mnlp": mnlp}


def most_informative(
    examples: Sequence[Example],
    predictions: Sequence[Sequence[Prediction]],
    count: int,
    uncertainty: Uncertainty = least_confidence,
    in_progress: Sequence[Example] = (),
) -> list[int]:
    """The indexes of up to `count` posts, best first, none a near copy of another or of one `in_progress`.

    Doubt about a name counts for more the more posts have that name, and for less once a chosen post has it.
    Each post chosen from an event makes that event's others count for less.
    """
    doubts = [
        _doubts_by_name(example, found, uncertainty) for example, found in zip(examples, predictions, strict=True)
    ]
    posts_with = Counter(name for own in doubts for name in own)
    names, events = Counter[str](), Counter[str]()

    def gain(index: int) -> float:
        worth = (doubt * math.log(1 + posts_with[n]) * SETTLED ** names[n] for n, doubt in doubts[index].items())
        return sum(worth) / (1 + events[examples[index].event] / 5)

    # Gains only fall, so a post that is still best once brought up to date is the best of all.
    heap = sorted((-gain(index), index) for index in range(len(examples)))
    chosen: list[int] = []
    taken = [_words(example.text) for example in in_progress]
    while heap and len(chosen) < count:
        _, index = heapq.heappop(heap)
        if heap and (now := (-gain(index), index)) > heap[0]:
            heapq.heappush(heap, now)
            continue
        words = _words(examples[index].text)
        if all(len(words & other) < NEAR_COPY * len(words | other) for other in taken):
            chosen.append(index)
            taken.append(words)
            names.update(doubts[index].keys())
            events[examples[index].event] += 1
    return chosen


def _doubts_by_name(example: Example, predictions: Sequence[Prediction], uncertainty: Uncertainty) -> dict[str, float]:
    doubts: dict[str, float] = {}
    for prediction in predictions:
        name = word_key(example.text[prediction.start : prediction.end])
        doubts[name] = max(doubts.get(name, 0.0), uncertainty(example, [prediction]))
    return doubts


def _words(text: str) -> set[str]:
    return {key for start, end in tokenize(text) if (key := word_key(plain(text[start:end]))).isalpha()}
