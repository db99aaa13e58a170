"""Tagging before any label: a logistic model over gazetteer matches, a few cues and, if given, a pretrained NER model.

The features' names are the keys of the files in `weights/`.
"""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import regex

from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.tagger import MIN_PROBABILITY, THRESHOLD, Example, Match, Prediction
from modelserver.tagging.type_priors import CUES

Features = dict[str, float]
Offsets = tuple[int, int]

# `python -m benchmarks.learning_priors` fits these weights to IDRISI's train split.
ALONE_FILE = Path(__file__).parent / "weights" / "gazetteer_alone.json"
WITH_NER_FILE = Path(__file__).parent / "weights" / "gazetteer_with_ner.json"
ALONE: Features = json.loads(ALONE_FILE.read_bytes())
WITH_NER: Features = json.loads(WITH_NER_FILE.read_bytes())

NER_IS_SURE = 0.95
PROBABILITY_IF_NER_IS_SURE = 0.7
MIN_POPULATION_WITH_SIDES = 100_000  # as in "Northern California"
CONTEXT_CHARACTERS = 30

_AT = {"in", "near", "at", "across", "around", "outside", "hit", "hits", "struck", "في", "قرب", "داخل"}
_TOWARDS = {"of", "to", "from", "for", "into", "on", "and", "the", "من", "الي", "علي", "اهل", "اهالي"}
_STORMS = {"hurricane", "cyclone", "typhoon", "storm", "اعصار", "عاصفه"}
# With any of these features, the NER model is not trusted alone.
_DOUBTFUL = ("storm", "short", "lower case", "part of a hashtag", "before a capital", "after a capital")
# These weigh differently in Arabic, which has no capitals and whose names are a gazetteer's alternative names.
_BY_SCRIPT = ("other name", "local", "level country", "hashtag", "short")

_WORD_AND_GAP_BEFORE = regex.compile(r"(?r)(\w+)?([^\w]*)\Z")
_GAP_AND_WORD_AFTER = regex.compile(r"([^\w]*)(\w+)?")
_SIDE = regex.compile(r"(?r)\b(?:(?:North|South)(?:ern)?|(?:East|West)(?:ern)?|Central) \Z")
_CAPITALISED_WORDS = regex.compile(r"\b(?<![@#])\p{Lu}[\p{L}]+(?: \p{Lu}\p{L}+){1,3}")
_WORD = regex.compile(r"\S+")
_ARABIC_WORD_PAIR = regex.compile(r"\b[وب]?(\p{Arabic}+)(?=[ _]#?([\p{Arabic}&&\p{L}]+|\d+)\b)", regex.V1)
_WORD_WITH_ARTICLE = regex.compile(r"[ _]ال(?!ان|آن|يوم|تي|ذي)\p{L}+")


def untyped_predictions(example: Example, ner: Sequence[Prediction] | None = None) -> list[Prediction]:
    """`ner` holds a pretrained model's predictions for the post."""
    candidates = span_features(example) if ner is None else span_features_with_ner(example, ner)
    weights = ALONE if ner is None else WITH_NER
    probabilities = {offsets: 1 / (1 + math.exp(-_dot(features, weights))) for offsets, features in candidates.items()}
    likely = [offsets for offsets, probability in probabilities.items() if probability >= THRESHOLD]
    predictions = []
    for (start, end), features in candidates.items():
        probability = probabilities[start, end]
        # The weights are fitted to IDRISI-R, which leaves many small places unmarked. Those matter most here.
        if features.get("ner sure") and not any(start < right and left < end for left, right in likely):
            probability = PROBABILITY_IF_NER_IS_SURE
        if probability >= MIN_PROBABILITY:
            predictions.append(Prediction(start, end, probability, {}))
    return predictions


def span_features(example: Example) -> dict[Offsets, Features]:
    """The parts of the post that may be places, each with its features."""
    candidates = {(match.start, match.end): _match_features(match, example.matches) for match in example.matches}
    for patterns in (_sides_of_places, _english_cues, _arabic_cues):
        for offsets, name in patterns(example):
            candidates.setdefault(offsets, {})[name] = 1
    for (start, end), features in candidates.items():
        features |= _context_features(example, start, end)
        if "arabic" in features:
            features |= {f"arabic, {name}": features[name] for name in _BY_SCRIPT if name in features}
    return candidates


def span_features_with_ner(example: Example, ner: Sequence[Prediction]) -> dict[Offsets, Features]:
    without_ner = span_features(example)
    ner_probabilities = {prediction.offsets: prediction.probability for prediction in ner}
    candidates = {}
    for offsets in sorted(without_ner.keys() | ner_probabilities.keys()):
        features = without_ner.get(offsets) or _context_features(example, *offsets)
        probability = ner_probabilities.get(offsets, 0.0)
        candidates[offsets] = {
            "bias": 1,
            "alone": _dot(features, ALONE),
            "ner": probability,
            "ner at all": offsets in ner_probabilities,
            "ner only": 0.0 if "listed" in features else probability,
            "ner sure": probability > NER_IS_SURE and features.keys().isdisjoint(_DOUBTFUL),
            "ner in a hashtag": probability if "hashtag" in features else 0.0,
        }
    return candidates


def _dot(features: Features, weights: Features) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def _match_features(match: Match, matches: Sequence[Match]) -> Features:
    # 0 for ten thousand people, and 3 for ten million.
    size = math.log10(max(match.population, 100)) - 4
    level = match.level
    if level not in ("country", "state", "city"):
        level = "wide" if size > 2.7 else "other"
    in_longer_name = any(other.start <= match.start and match.end <= other.end and other != match for other in matches)
    return {
        "listed": 1,
        f"level {level}": 1,
        "size": min(size, 3),
        "local": bool(match.local),
        "anywhere": match.local is None,
        "other name": match.name_kind == 1,
        "code": match.name_kind == 2,
        "in a longer name": in_longer_name,
    }


def _sides_of_places(example: Example) -> Iterator[tuple[Offsets, str]]:
    for match in example.matches:
        if match.population > MIN_POPULATION_WITH_SIDES and (side := _SIDE.search(example.text, 0, match.start)):
            yield (side.start(), match.end), "side of a place"


def _english_cues(example: Example) -> Iterator[tuple[Offsets, str]]:
    """Capitalised words that end in a cue, such as "Patapsco River"."""
    for run in _CAPITALISED_WORDS.finditer(example.text):
        words = list(_WORD.finditer(example.text, run.start(), run.end()))
        for previous, word in pairwise(words):
            cue = CUES.get(word_key(word[0]))
            if not cue:
                continue
            level, _ = cue
            yield (previous.start(), word.end()), "cue" if previous is words[0] else "cue, one word"
            yield (run.start(), word.end()), "cue of a division" if level in ("county", "district") else "cue"


def _arabic_cues(example: Example) -> Iterator[tuple[Offsets, str]]:
    """A cue and the name or word that follows it, such as "مستشفى الروضة"."""
    for pair in _ARABIC_WORD_PAIR.finditer(example.text):
        if word_key(pair[1]) not in CUES:
            continue
        name_ends = [match.end for match in example.matches if match.start == pair.start(2)]
        if name_ends:
            feature = "cue and name"
        elif pair[2].startswith("ال"):
            feature = "cue and noun"
        else:
            feature = "cue and word"
        start = pair.start(1)
        end = max(name_ends, default=pair.end(2))
        next_word = _WORD_WITH_ARTICLE.match(example.text, end)
        if next_word:
            yield (start, end), f"{feature}, and more"
            yield (start, next_word.end()), "cue and two words"
        else:
            yield (start, end), feature


def _context_features(example: Example, start: int, end: int) -> Features:
    text = example.text
    name = text[start:end]
    # Both patterns can match nothing at all, so they never fail.
    before, gap = _WORD_AND_GAP_BEFORE.search(text, max(0, start - CONTEXT_CHARACTERS), start).groups("")  # type: ignore[union-attr]
    next_gap, after = _GAP_AND_WORD_AFTER.match(text, end).groups("")  # type: ignore[union-attr]
    previous = word_key(before)
    is_arabic = name.lower() == name.upper()
    # In an event called "Hurricane Florence", Florence is seldom the city.
    storm_names = [word for first, word in pairwise(word_key(example.event).split()) if first in _STORMS]
    conditions = {
        "bias": True,
        "hashtag": gap.endswith("#"),
        "part of a hashtag": (not gap and before.endswith("_")) or (not next_gap and after.startswith("_")),
        "attached": not gap and before[-1:].isalpha(),
        "lower case": name.islower() and not gap.endswith("#"),
        "capitals": name.isupper(),
        "short": len(name) <= 3,
        "short, lower case": len(name) <= 3 and not name.isupper() and not is_arabic,
        "arabic": is_arabic,
        "words": " " in name or "_" in name,
        "at": previous in _AT,
        "towards": previous in _TOWARDS,
        "storm": previous in _STORMS or word_key(name) in storm_names,
        "after a comma": gap == ", " and before[:1].isupper(),
        "after a capital": gap == " " and before.istitle() and previous not in _AT | _TOWARDS,
        "before a capital": next_gap == " " and after.istitle(),
        "after a cue": is_arabic and gap in (" ", " #") and previous in CUES,
        "before a cue": next_gap == " " and after.istitle() and word_key(after) in CUES,
    }
    return {feature: 1.0 for feature, holds in conditions.items() if holds}
