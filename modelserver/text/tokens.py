"""The one tokeniser: it serves the page, the models and BIO export. Offsets are code points."""

from collections.abc import Iterable

import regex

Token = tuple[int, int]

# People type straight on after X's own links, so those end at the last letter or digit. Any other
# link ends at a space, less the punctuation of its sentence.
LINK = (
    r"(?:https?://t\.co/[A-Za-z0-9]+"
    r"|(?i:https?://|(?<![A-Za-z])www\.)[^\s<>\"“”]*[^\s<>\"“”.,;:!?)\]'’…،؛؟])"
)
# Arabic is often typed with no space before a number or a Latin word, so a change of script ends
# a token too.
_ARABIC = r"[\p{L}&&\p{scx=Arabic}]"
_TOKEN = regex.compile(
    rf"""{LINK}
    | @[A-Za-z0-9_]+
    | {_ARABIC} (?: {_ARABIC} | \p{{M}} | [\u200c\u200d](?={_ARABIC}) )*
    | (?: (?!https?://[^\W_]) [[\p{{L}}\p{{N}}]--{_ARABIC}] \p{{M}}* )+
    | \p{{RI}}{{2}} \p{{M}}*         # a flag; \X finds these too, but slowly in a long row of them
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
    pieces = []
    for start, end in tokens:
        piece_start = start
        for cut in cuts:
            if start < cut < end:
                pieces.append((piece_start, cut))
                piece_start = cut
        pieces.append((piece_start, end))
    return pieces
