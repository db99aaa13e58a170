"""Posts as the papers' taggers read them: words alone, with no gazetteer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from modelserver.slicing import slices
from modelserver.tagging.tagger import Example, Prediction
from modelserver.text.bio import from_tags, to_bio
from modelserver.text.spans import Span
from modelserver.text.tokens import Token
from modelserver.text.words import plain, tokens_of

MAX_WORDS = 120  # more than a tweet has, and few enough for an encoder's 512 pieces


class Passage(NamedTuple):
    """A post, or a part of a long one."""

    post: int
    tokens: list[Token]
    words: list[str]
    tags: list[str]


def passages(examples: Sequence[Example], clean: bool, learning: bool = False) -> list[Passage]:
    found = []
    for post, example in enumerate(examples):
        words = {}
        for start, end in tokens_of(example, learning):
            word = example.text[start:end]
            if clean:
                word = cleaned(word)
            if word:
                words[start, end] = word
        for tokens in slices(words, MAX_WORDS):
            tags = to_bio(tokens, example.spans if learning else ())
            found.append(Passage(post, tokens, [words[token] for token in tokens], tags))
    return found


def cleaned(word: str) -> str:
    """Khanal et al. drop all that is not ASCII, which would leave no Arabic: here the words of any script stay.

    A dropped word is skipped rather than cut out of the text, so spans keep their offsets.
    """
    if plain(word) != word:
        return "user" if word[0] == "@" else ""
    return word if word.isascii() or word[0].isalnum() else ""


def bio_tags(types: Iterable[str]) -> list[str]:
    return ["O", *(f"{prefix}-{code}" for code in types for prefix in "BI")]


def tagged(passage: Passage, tags: Sequence[str]) -> list[Prediction]:
    return as_predictions(from_tags(passage.tokens, tags))


def as_predictions(spans: Iterable[Span]) -> list[Prediction]:
    """The papers' taggers give only their best spans, with no probabilities."""
    return [Prediction(start, end, 1.0, {code: 1.0}) for start, end, code in spans]
