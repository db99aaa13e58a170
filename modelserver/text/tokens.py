"""The one tokeniser: it serves the page, the models and BIO export. Offsets are code points."""

from collections.abc import Iterable
from itertools import pairwise

import regex

Token = tuple[int, int]

# X's own links have a known end, and people type straight on after them.
LINK = (
    r"(?:https?://t\.co/[A-Za-z0-9]+"
    r"|(?i:https?://|(?<![A-Za-z])www\.)[^\s<>\"“”]*[^\s<>\"“”.,;:!?)\]'’…،؛؟])"
)
# Arabic is often typed with no space before a number or a Latin word, so the script changing is a border too.
_ARABIC = r"[\p{L}&&\p{scx=Arabic}]"
_TOKEN = regex.compile(
    rf"""{LINK}
    | @[A-Za-z0-9_]+
    | {_ARABIC} (?: {_ARABIC} | \p{{M}} | [\u200c\u200d](?={_ARABIC}) )*
    | (?: (?!https?://[^\W_]) [[\p{{L}}\p{{N}}]--{_ARABIC}] \p{{M}}* )+
    | \p{{RI}}{{2}} \p{{M}}*         # a flag, which \X would find by counting back through all before it
    | (?![\s\p{{Cc}}\p{{Cf}}]) \X    # any other visible character, with flags and joined emoji whole
    """,
    regex.VERBOSE | regex.V1,
)
_CHARACTER = regex.compile(r"\p{RI}{2}\p{M}*|\X")


def tokenize(text: str) -> list[Token]:
    return [match.span() for match in _TOKEN.finditer(text)]


def characters(text: str) -> list[Token]:
    """What a reader takes for single characters: the places where part of a word can be cut."""
    return [match.span() for match in _CHARACTER.finditer(text)]


def split_at(tokens: Iterable[Token], borders: Iterable[int]) -> list[Token]:
    """Cut the tokens that a span starts or ends inside."""
    cuts = sorted(set(borders))
    return [piece for start, end in tokens for piece in pairwise([start, *(c for c in cuts if start < c < end), end])]
