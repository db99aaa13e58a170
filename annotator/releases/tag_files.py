"""A post as the lines of a BIO and a BILOU file.

No token holds a space, and words recur. So a post is cut at spaces, and the lines of each piece
are cached, which is three times as quick as tokenising whole posts.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from modelserver.text.bio import to_bilou, to_bio, tokens_for
from modelserver.text.spans import Span
from modelserver.text.tokens import Token, tokenize

# A link may hold these, and readers that use `split` or `splitlines` would break it there.
_SEPARATORS = re.compile("[\x1c-\x1f]")


def tagged(text: str, spans: Sequence[Span]) -> tuple[str, str]:
    """The BIO and the BILOU text: a token and its tag on each line, then an empty line.

    The spans must be in order. A post with no token gives no line at all.
    """
    bio = ""
    bilou = ""
    for words_before, words_with_spans, inner_spans in _pieces(text, spans):
        outside_lines = "".join(map(_outside_lines, words_before.split(" ")))
        bio_lines, bilou_lines = _tagged_lines(words_with_spans, inner_spans)
        bio += outside_lines + bio_lines
        bilou += outside_lines + bilou_lines
    if not bio:
        return "", ""
    return bio + "\n", bilou + "\n"


def _pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, str, tuple[Span, ...]]]:
    """Words with no span, the words with spans that follow them, and those spans with offsets in them."""
    padded = text + " "
    done = 0
    remaining = list(reversed(spans))
    while remaining:
        start = text.rfind(" ", 0, remaining[-1].start) + 1
        end = remaining[-1].end
        inner_spans = []
        # Spans that share a word go into one piece.
        while remaining and remaining[-1].start <= end:
            span = remaining.pop()
            inner_spans.append(Span(span.start - start, span.end - start, span.type))
            end = padded.index(" ", span.end)
        yield text[done:start], text[start:end], tuple(inner_spans)
        done = end
    yield text[done:], "", ()


@lru_cache(2**16)
def _outside_lines(word: str) -> str:
    tokens = tokenize(word)
    return _lines(word, tokens, ["O"] * len(tokens))


@lru_cache(2**14)
def _tagged_lines(words: str, spans: tuple[Span, ...]) -> tuple[str, str]:
    tokens = tokens_for(words, spans)
    return _lines(words, tokens, to_bio(tokens, spans)), _lines(words, tokens, to_bilou(tokens, spans))


def _lines(words: str, tokens: list[Token], tags: list[str]) -> str:
    words = _SEPARATORS.sub("\N{REPLACEMENT CHARACTER}", words)
    return "".join([f"{words[start:end]} {tag}\n" for (start, end), tag in zip(tokens, tags, strict=True)])
