"""Tagging before any label: the gazetteer and a few cues, and a pretrained NER model where there is one."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import regex

from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.tagger import MIN_PROBABILITY, THRESHOLD, Example, Match, Prediction
from modelserver.tagging.type_priors import CUES

Clues = dict[str, float]
Stretch = tuple[int, int]

_BEFORE = regex.compile(r"(?r)(\w+)?([^\w]*)\Z")
_AFTER = regex.compile(r"([^\w]*)(\w+)?")
_AT = {"in", "near", "at", "across", "around", "outside", "hit", "hits", "struck", "في", "قرب", "داخل"}
_TOWARDS = {"of", "to", "from", "for", "into", "on", "and", "the", "من", "الي", "علي", "اهل", "اهالي"}
_STORMS = {"hurricane", "cyclone", "typhoon", "storm", "اعصار", "عاصفه"}
_DOUBTS = ("storm", "short", "lower case", "part of a hashtag", "before a capital", "after a capital")
# These weigh differently in Arabic: a gazetteer has its names as other names, and no capitals set them apart.
_BY_SCRIPT = ("other name", "local", "level country", "hashtag", "short")
_SIDE = regex.compile(r"(?r)\b(?:(?:North|South)(?:ern)?|(?:East|West)(?:ern)?|Central) \Z")
_CAPITALS = regex.compile(r"\b(?<![@#])\p{Lu}[\p{L}]+(?: \p{Lu}\p{L}+){1,3}")
_ARABIC_PAIR = regex.compile(r"\b[وب]?(\p{Arabic}+)(?=[ _]#?([\p{Arabic}&&\p{L}]+|\d+)\b)", regex.V1)
_DEFINITE = regex.compile(r"[ _]ال(?!ان|آن|يوم|تي|ذي)\p{L}+")

# Logistic weights, which `python -m benchmarks.learning_priors` fits to IDRISI's train split.
ALONE_FILE = Path(__file__).parent / "weights" / "gazetteer_alone.json"
WITH_NER_FILE = Path(__file__).parent / "weights" / "gazetteer_with_ner.json"
ALONE: Clues = json.loads(ALONE_FILE.read_bytes())
WITH_NER: Clues = json.loads(WITH_NER_FILE.read_bytes())


def untyped_predictions(example: Example, ner: Sequence[Prediction] | None = None) -> list[Prediction]:
    """`ner` holds a pretrained model's predictions for the post."""
    found, weights = (clues(example), ALONE) if ner is None else (clues_with_ner(example, ner), WITH_NER)
    chances = {where: 1 / (1 + math.exp(-_weighed(own, weights))) for where, own in found.items()}
    # IDRISI-R, to which the weights are fitted, leaves many small places unmarked. They matter most to us.
    likely = [where for where, chance in chances.items() if chance >= THRESHOLD]
    for (start, end), own in found.items():
        if own.get("ner sure") and not any(start < right and left < end for left, right in likely):
            chances[start, end] = 0.7
    return [Prediction(start, end, chance, {}) for (start, end), chance in chances.items() if chance >= MIN_PROBABILITY]


def clues(example: Example) -> dict[Stretch, Clues]:
    """The stretches that may be places, each with what speaks for and against it."""
    found = {(match.start, match.end): _in_gazetteer(match, example.matches) for match in example.matches}
    for where, clue in _patterns(example):
        found.setdefault(where, {})[clue] = 1
    found = {where: own | _in_context(example, *where) for where, own in found.items()}
    for own in found.values():
        if "arabic" in own:
            own |= {f"arabic, {clue}": own[clue] for clue in _BY_SCRIPT if clue in own}
    return found


def clues_with_ner(example: Example, ner: Sequence[Prediction]) -> dict[Stretch, Clues]:
    alone, said, found = (
        clues(example),
        {(prediction.start, prediction.end): prediction.probability for prediction in ner},
        {},
    )
    for where in sorted(alone.keys() | said.keys()):
        own, chance = alone.get(where) or _in_context(example, *where), said.get(where, 0.0)
        unlisted = "listed" not in own
        found[where] = {
            "bias": 1, "alone": _weighed(own, ALONE), "ner": chance, "ner at all": where in said,
            "ner only": chance * unlisted, "ner sure": chance > 0.95 and own.keys().isdisjoint(_DOUBTS),
            "ner in a hashtag": chance * ("hashtag" in own),
        }  # fmt: skip
    return found


def _weighed(found: Clues, weights: Clues) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in found.items())


def _in_gazetteer(match: Match, matches: Sequence[Match]) -> Clues:
    size = math.log10(max(match.population, 100)) - 4
    level = match.level if match.level in ("country", "state", "city") else "wide" if size > 2.7 else "other"
    longer = any(other.start <= match.start and match.end <= other.end and other != match for other in matches)
    return {
        "listed": 1, f"level {level}": 1, "size": min(size, 3), "local": bool(match.local),
        "anywhere": match.local is None, "other name": match.name_kind == 1,
        "code": match.name_kind == 2, "in a longer name": longer,
    }  # fmt: skip


def _patterns(example: Example) -> Iterable[tuple[Stretch, str]]:
    text = example.text
    for match in example.matches:
        if match.population > 100_000 and (side := _SIDE.search(text, 0, match.start)):
            yield (side.start(), match.end), "side of a place"
    for run in _CAPITALS.finditer(text):
        words = [(run.start() + word.start(), run.start() + word.end()) for word in regex.finditer(r"\S+", run[0])]
        for index, (start, end) in enumerate(words[1:], 1):
            if cue := CUES.get(word_key(text[start:end])):
                yield (words[index - 1][0], end), "cue, one word" if index > 1 else "cue"
                yield (words[0][0], end), "cue of a division" if cue[0] in ("county", "district") else "cue"
    for pair in _ARABIC_PAIR.finditer(text):
        if word_key(pair[1]) in CUES:
            ends = [match.end for match in example.matches if match.start == pair.start(2)]
            clue = "cue and name" if ends else "cue and noun" if pair[2].startswith("ال") else "cue and word"
            end = max(ends, default=pair.end(2))
            more = _DEFINITE.match(text, end)
            yield (pair.start(1), end), clue + ", and more" * bool(more)
            if more:
                yield (pair.start(1), more.end()), "cue and two words"


def _in_context(example: Example, start: int, end: int) -> Clues:
    text, event = example.text, word_key(example.event).split()
    name, storms = text[start:end], [word for before, word in pairwise(event) if before in _STORMS]
    before, gap = (part or "" for part in _BEFORE.search(text, max(0, start - 30), start).groups())  # type: ignore[union-attr]
    next_gap, after = (part or "" for part in _AFTER.match(text, end).groups())  # type: ignore[union-attr]
    previous, arabic = word_key(before), name.lower() == name.upper()
    found = {
        "bias": True,
        "hashtag": gap.endswith("#"),
        "part of a hashtag": (not gap and before.endswith("_")) or (not next_gap and after.startswith("_")),
        "attached": not gap and before[-1:].isalpha(),
        "lower case": name.islower() and not gap.endswith("#"),
        "capitals": name.isupper(),
        "short": len(name) <= 3,
        "short, lower case": len(name) <= 3 and not name.isupper() and not arabic,
        "arabic": arabic,
        "words": " " in name or "_" in name,
        "at": previous in _AT,
        "towards": previous in _TOWARDS,
        "storm": previous in _STORMS or word_key(name) in storms,
        "after a comma": gap == ", " and before[:1].isupper(),
        "after a capital": gap == " " and before.istitle() and previous not in _AT | _TOWARDS,
        "before a capital": next_gap == " " and after.istitle(),
        "after a cue": arabic and gap in (" ", " #") and previous in CUES,
        "before a cue": next_gap == " " and after.istitle() and word_key(after) in CUES,
    }
    return {clue: 1.0 for clue, holds in found.items() if holds}
