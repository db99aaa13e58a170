"""What the quick learner sees of a token, and of a mention whose type it must tell.

Trained models store the features' names, so those must not change.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from modelserver.tagging.gazetteer_matches import bare_name, match_in, word_key
from modelserver.tagging.gazetteer_tagger import untyped_predictions
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import CUES, PlaceType, cue_in, likely_types
from modelserver.text.names import stem
from modelserver.text.tokens import Token
from modelserver.text.words import plain

# A name's offsets, and how often people marked that name where it came up.
MarkedRate = tuple[int, int, float]

_SHAPES = {
    regex.compile(r"\p{Ll}+"): "x",
    regex.compile(r"\p{Lu}+"): "X",
    regex.compile(r"\p{Lo}+"): "a",
    regex.compile(r"\p{N}+"): "9",
}
# A probability becomes one feature for each of these that it exceeds.
_THRESHOLDS = (0, 0.1, 0.25, 0.5, 0.75)
CONTEXT_CHARACTERS = 20


class Word(NamedTuple):
    key: str
    shape: str
    features: list[str]  # those that it has wherever it stands


def token_features(example: Example, tokens: Sequence[Token], rates: Iterable[MarkedRate]) -> list[list[str]]:
    text = example.text
    event = example.event
    words = [_word(plain(text[start:end])) for start, end in tokens]
    # Padded, so that the first and last tokens have neighbours. Index -1 of `name_features` is its padding too.
    keys = ["^", "^", *(word.key for word in words), "$", "$"]
    shapes = ["^", *(word.shape for word in words), "$"]
    name_features = [*_name_features(example, tokens, rates), []]
    is_title_case = shapes.count("Xx") > shapes.count("x")
    style = f"{text.isupper()}{is_title_case}"
    earlier_keys = set()
    later_keys = Counter(keys)
    features = []
    for index, (start, end) in enumerate(tokens):
        two_before, before, key, after, two_after = keys[index : index + 5]
        left, shape, right = shapes[index : index + 3]
        # The shapes of the neighbours that touch this token, with no space between.
        touches_left = left if text[start - 1 : start].strip() else ""
        touches_right = right if text[end : end + 1].strip() else ""
        joined = f"{touches_left}|{touches_right}"
        later_keys[key] -= 1
        row = [
            *words[index].features,
            f"-2:{two_before}",
            f"-1:{before}",
            f"+1:{after}",
            f"+2:{two_after}",
            f"-1,0:{before}|{key}",
            f"0,+1:{key}|{after}",
            f"shapes:{left}|{shape}|{right}",
            f"event:{event}|{key}",
            f"joined:{joined}",
            f"style:{style}|{shape}",
            f"-1 cue:{CUES.get(before)}",
            f"+1 cue:{CUES.get(after)}",
        ]
        for step in (-1, 1):
            for feature in name_features[index + step]:
                if feature.endswith(">0.25"):
                    row.append(f"{step}{feature}")
        if name_features[index]:
            row += [
                *name_features[index],
                f"name in:{event}|{joined}",
                f"name -1:{before}",
                f"name -2:{two_before}|{left}",
                f"name again:{key in earlier_keys}|{later_keys[key] > 0}|{joined}",
                f"name joined:{key}|{joined}",
                f"name +1:{after}",
                f"name again:{key in earlier_keys}",
                f"event +1:{event}|{key}|{after}",
                f"name at:{min(index, 3)}|{min(len(tokens) - index, 4)}",
            ]
        features.append(row)
        earlier_keys.add(key)
    return features


def _name_features(example: Example, tokens: Sequence[Token], rates: Iterable[MarkedRate]) -> list[list[str]]:
    """For each token, what is known of the names that it is a part of. Each starts with its BILOU position."""
    features: list[list[str]] = [[] for _ in tokens]
    token_starting_at = {start: index for index, (start, _) in enumerate(tokens)}
    token_ending_at = {end: index for index, (_, end) in enumerate(tokens)}

    def add(start: int, end: int, new_features: list[str]) -> None:
        if start not in token_starting_at or end not in token_ending_at:
            return
        first = token_starting_at[start]
        last = token_ending_at[end]
        for index in range(first, last + 1):
            position = _bilou(index, first, last)
            features[index] += [position + feature for feature in new_features]

    # "cold" is the gazetteer tagger's probability.
    for start, end, probability, _ in untyped_predictions(example):
        add(start, end, [f"cold>{threshold}" for threshold in _THRESHOLDS if probability > threshold])
    for start, end, rate in rates:
        add(start, end, [f"known>{threshold}" for threshold in _THRESHOLDS if rate > threshold])
    for start, end, level, population, local, name_kind in example.matches:
        add(start, end, [f"{level}{local}{name_kind}", f"size{int(math.log10(population + 1))}"])
    return features


def _bilou(index: int, first: int, last: int) -> str:
    if first == last:
        return "U"
    if index == first:
        return "B"
    return "L" if index == last else "I"


@lru_cache(maxsize=100_000)
def _word(word: str) -> Word:
    key = word_key(word) or word
    shape = word
    for pattern, sign in _SHAPES.items():
        shape = pattern.sub(sign, shape)
    without_article = key.removeprefix("ال")
    features = [
        "bias",
        f"0:{key}",
        f"shape:{shape}",
        f"cue:{CUES.get(key)}",
        f"head:{key[:2]}",
        f"head:{without_article[:4]}",
        f"tail:{key[-2:]}",
        f"tail:{key[-3:]}",
    ]
    return Word(key, shape, features)


def type_features(example: Example, start: int, end: int, place_types: Sequence[PlaceType]) -> list[str]:
    event = example.event
    match = match_in(example, start, end)
    name = bare_name(example, start, end)
    words = name.split() or [""]
    core = stem(name)
    prior = likely_types(name, match, place_types)
    likeliest = max(prior, key=prior.__getitem__, default="")
    place = None
    local = None
    if match:
        is_whole_name = match.end - match.start >= end - start
        place = f"{match.level}|{is_whole_name}"
        local = match.local
    features = [
        "bias",
        f"name:{name}",
        f"event name:{event}|{name}",
        f"core:{core}",
        f"event core:{event}|{core}",
        f"first:{words[0]}",
        f"last:{words[-1]}",
        f"words:{min(len(words), 3)}",
        f"cue:{cue_in(name)}",
        f"likely:{likeliest}",
        f"event likely:{event}|{likeliest}",
        f"place:{place}",
        f"here:{place}|{local}",
    ]
    if words_before := example.text[max(0, start - CONTEXT_CHARACTERS) : start].split():
        features.append(f"before:{word_key(words_before[-1])}")
    if words_after := example.text[end : end + CONTEXT_CHARACTERS].split():
        features.append(f"after:{word_key(words_after[0])}")
    features += [f"word:{word}" for word in words]
    features += [f"letters:{core[index : index + 4]}" for index in range(0, len(core) - 3, 2)]
    return features
