"""Active learning: which posts the tagger would learn most from."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence

from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.tagger import Example, Prediction
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain

Uncertainty = Callable[[Example, Sequence[Prediction]], float]
NEAR_COPY_JACCARD = 0.6  # of two posts' words
NAME_DECAY = 0.3  # what is left of the uncertainty about a name after each chosen post that has it
POSTS_TO_HALVE_EVENT = 5  # after this many chosen posts, an event's others count half


def least_confidence(example: Example, predictions: Sequence[Prediction]) -> float:
    """Culotta and McCallum (2005), as a negative log: it orders posts the same, and adds up over predictions."""
    total = 0.0
    for prediction in predictions:
        # The likelier of "no mention" and "a mention of the likeliest type".
        as_mention = prediction.probability * max(prediction.types.values(), default=1.0)
        total -= math.log(max(1 - prediction.probability, as_mention, 1e-6))
    return total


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

    Uncertainty about a name counts for more the more posts have that name, and for less once a chosen post has it.
    Each post chosen from an event makes that event's others count for less.
    """
    by_name = []
    posts_with_name = Counter[str]()
    for example, own_predictions in zip(examples, predictions, strict=True):
        by_name.append(_uncertainty_by_name(example, own_predictions, uncertainty))
        posts_with_name.update(by_name[-1].keys())
    chosen_names = Counter[str]()
    chosen_events = Counter[str]()

    def gain(index: int) -> float:
        total = 0.0
        for name, value in by_name[index].items():
            total += value * math.log(1 + posts_with_name[name]) * NAME_DECAY ** chosen_names[name]
        return total / (1 + chosen_events[examples[index].event] / POSTS_TO_HALVE_EVENT)

    # Lazy greedy selection. Gains only fall, so a post that is still best once its gain is updated is the best of all.
    heap = sorted((-gain(index), index) for index in range(len(examples)))
    chosen: list[int] = []
    taken_words = [_words(example.text) for example in in_progress]
    while heap and len(chosen) < count:
        _, index = heapq.heappop(heap)
        updated = (-gain(index), index)
        if heap and updated > heap[0]:
            heapq.heappush(heap, updated)
            continue
        words = _words(examples[index].text)
        if any(len(words & other) >= NEAR_COPY_JACCARD * len(words | other) for other in taken_words):
            continue
        chosen.append(index)
        taken_words.append(words)
        chosen_names.update(by_name[index].keys())
        chosen_events[examples[index].event] += 1
    return chosen


def _uncertainty_by_name(
    example: Example, predictions: Sequence[Prediction], uncertainty: Uncertainty
) -> dict[str, float]:
    by_name: dict[str, float] = {}
    for prediction in predictions:
        name = word_key(example.text[prediction.start : prediction.end])
        by_name[name] = max(by_name.get(name, 0.0), uncertainty(example, [prediction]))
    return by_name


def _words(text: str) -> set[str]:
    keys = {word_key(plain(text[start:end])) for start, end in tokenize(text)}
    return set(filter(str.isalpha, keys))
