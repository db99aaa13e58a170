"""A post as the lines of a BIO and a BILOU file."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from modelserver.text.bio import to_bilou, to_bio, tokens_for
from modelserver.text.spans import Span
from modelserver.text.tokens import Token, tokenize

# A link may hold these, and readers that use `split` or `splitlines` would break it there.
_SEPARATORS = re.compile("[\x1c-\x1f]")


def tagged(text: str, spans: Sequence[Span]) -> tuple[str, str]:
    """A token and its tag on each line, then an empty line. The spans come in order.

    No token holds a space, and words recur, so each is tokenised once: that is three times as quick.
    """
    bio, bilou = [], []
    for before, marked, inside in _stretches(text, spans):
        plain, (in_bio, in_bilou) = "".join(map(_unmarked, before.split(" "))), _marked(marked, inside)
        bio += [plain, in_bio]
        bilou += [plain, in_bilou]
    return ("".join(bio) + "\n", "".join(bilou) + "\n") if any(bio) else ("", "")


def _stretches(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, str, tuple[Span, ...]]]:
    """Words with no span, then words with some, and those spans with offsets from the first of these words."""
    done, waiting = 0, list(reversed(spans))
    while waiting:
        start, end, inside = text.rfind(" ", 0, waiting[-1].start) + 1, waiting[-1].end, []
        while waiting and waiting[-1].start <= end:
            span = waiting.pop()
            inside.append(Span(span.start - start, span.end - start, span.type))
            end = (text + " ").index(" ", span.end)
        yield text[done:start], text[start:end], tuple(inside)
        done = end
    yield text[done:], "", ()


@lru_cache(1 << 16)
def _unmarked(word: str) -> str:
    return "".join([f"{token} O\n" for token in _texts(word, tokenize(word))])


@lru_cache(1 << 14)
def _marked(words: str, spans: tuple[Span, ...]) -> list[str]:
    tokens = tokens_for(words, spans)
    texts = _texts(words, tokens)
    return ["".join(map("{} {}\n".format, texts, tags(tokens, spans))) for tags in (to_bio, to_bilou)]


def _texts(words: str, tokens: list[Token]) -> list[str]:
    words = _SEPARATORS.sub("\ufffd", words)
    return [words[start:end] for start, end in tokens]
