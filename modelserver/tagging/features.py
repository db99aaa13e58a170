"""What the quick learner sees of a token, and of a mention whose type it must tell."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from modelserver.tagging.gazetteer_matches import bare_name, match_in, word_key
from modelserver.tagging.gazetteer_tagger import untyped_predictions
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import CUES, PlaceType, cue_in, likely_types
from modelserver.text.names import stem
from modelserver.text.tokens import Token
from modelserver.text.words import plain

_SHAPES = {
    regex.compile(rf"\p{{{group}}}+"): sign for group, sign in {"Ll": "x", "Lu": "X", "Lo": "a", "N": "9"}.items()
}
_STEPS = (0, 0.1, 0.25, 0.5, 0.75)
Share = tuple[int, int, float]  # a stretch, and how often people marked its name where it came up


def token_features(example: Example, tokens: Sequence[Token], shares: Iterable[Share]) -> list[list[str]]:
    text, event = example.text, example.event
    words = [_word(plain(text[start:end])) for start, end in tokens]
    keys, shapes = ["^", "^", *(word[0] for word in words), "$", "$"], ["^", *(word[1] for word in words), "$"]
    facts = [*_facts(example, tokens, shares), []]
    features, earlier, later = [], set(), Counter(keys)
    style = f"{text.isupper()}{sum(shape == 'Xx' for shape in shapes) > sum(shape == 'x' for shape in shapes)}"
    for at, ((start, end), (key, shape, spelling)) in enumerate(zip(tokens, words, strict=True)):
        before, after, left, right = keys[at + 1], keys[at + 3], shapes[at], shapes[at + 2]
        joined = f"{text[start - 1 : start].strip() and left}|{text[end : end + 1].strip() and right}"
        later[key] -= 1
        own = [
            *spelling, f"-2:{keys[at]}", f"-1:{before}", f"+1:{after}", f"+2:{keys[at + 4]}", f"-1,0:{before}|{key}",
            f"0,+1:{key}|{after}", f"shapes:{left}|{shape}|{right}", f"event:{event}|{key}", f"joined:{joined}",
            f"style:{style}|{shape}", f"-1 cue:{CUES.get(before)}", f"+1 cue:{CUES.get(after)}",
            *(f"{step}{fact}" for step in (-1, 1) for fact in facts[at + step] if fact.endswith(">0.25")),
        ]  # fmt: skip
        if facts[at]:
            own += [
                *facts[at], f"name in:{event}|{joined}", f"name -1:{before}", f"name -2:{keys[at]}|{left}",
                f"name again:{key in earlier}|{later[key] > 0}|{joined}", f"name joined:{key}|{joined}",
                f"name +1:{after}", f"name again:{key in earlier}", f"event +1:{event}|{key}|{after}",
                f"name at:{min(at, 3)}|{min(len(tokens) - at, 4)}",
            ]  # fmt: skip
        features.append(own)
        earlier.add(key)
    return features


def _facts(example: Example, tokens: Sequence[Token], shares: Iterable[Share]) -> list[list[str]]:
    """For each token, what is known of the names that it is a part of, and which part it is."""
    facts: list[list[str]] = [[] for _ in tokens]
    starts, ends = ({token[side]: at for at, token in enumerate(tokens)} for side in (0, 1))

    def note(start: int, end: int, said: list[str]) -> None:
        first, last = starts.get(start, len(tokens)), ends.get(end, -1)
        for at in range(first, last + 1):
            part = "U" if first == last else "B" if at == first else "L" if at == last else "I"
            facts[at] += [part + fact for fact in said]

    for start, end, chance, _ in untyped_predictions(example):
        note(start, end, [f"cold>{step}" for step in _STEPS if chance > step])
    for start, end, share in shares:
        note(start, end, [f"known>{step}" for step in _STEPS if share > step])
    for start, end, level, population, local, kind in example.matches:
        note(start, end, [f"{level}{local}{kind}", f"size{int(math.log10(population + 1))}"])
    return facts


@lru_cache(maxsize=100_000)
def _word(word: str) -> tuple[str, str, list[str]]:
    """Its key, its shape, and the features that it has wherever it stands."""
    key, shape = word_key(word) or word, word
    for pattern, sign in _SHAPES.items():
        shape = pattern.sub(sign, shape)
    ends = [f"head:{key[:2]}", f"head:{key.removeprefix('ال')[:4]}", f"tail:{key[-2:]}", f"tail:{key[-3:]}"]
    return key, shape, ["bias", f"0:{key}", f"shape:{shape}", f"cue:{CUES.get(key)}", *ends]


def type_features(example: Example, start: int, end: int, place_types: Sequence[PlaceType]) -> list[str]:
    text, event, match = example.text, example.event, match_in(example, start, end)
    name = bare_name(example, start, end)
    words, core, prior = name.split() or [""], stem(name), likely_types(name, match, place_types)
    likely = max(prior, key=prior.__getitem__, default="")
    place = match and f"{match.level}|{match.end - match.start >= end - start}"
    before, after = text[max(0, start - 20) : start].split()[-1:], text[end : end + 20].split()[:1]
    return [
        "bias", f"name:{name}", f"event name:{event}|{name}", f"core:{core}", f"event core:{event}|{core}",
        f"first:{words[0]}", f"last:{words[-1]}", f"words:{min(len(words), 3)}", f"cue:{cue_in(name)}",
        f"likely:{likely}", f"event likely:{event}|{likely}", f"place:{place}", f"here:{place}|{match and match.local}",
        *(f"before:{word_key(word)}" for word in before), *(f"after:{word_key(word)}" for word in after),
        *(f"word:{word}" for word in words), *(f"letters:{core[at : at + 4]}" for at in range(0, len(core) - 3, 2)),
    ]  # fmt: skip
