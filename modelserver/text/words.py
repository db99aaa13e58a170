"""A post as taggers read it: its tokens, with Arabic's attached prepositions cut off."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import CUES
from modelserver.text.names import name_key
from modelserver.text.tokens import LINK, Token, split_at, tokenize

# "And", then "in", "to" or "like". After "to", the article loses its first letter.
# "Like" is rare before a name, and without the article it would make Verona of كورونا.
_ATTACHED = regex.compile(r"([وف])?([بل]|ك(?=ال))?(?=\p{Arabic}{3})")
_BEFORE_ARTICLE = regex.compile(r"(?:[وف]?[بك]|[وف])(?=ال\p{Arabic}{3})|[وف]?ل(?=ل\p{Arabic}{3})")
_ORNAMENTS = dict.fromkeys([0x640, *range(0x64B, 0x653)])
_LINK = regex.compile(LINK)


def without_prefixes(word: str) -> list[tuple[int, str]]:
    """Each way in which the word may be a name with something attached: where the name starts, and how it is spelt."""
    found = _ATTACHED.match(word)
    cuts = [end for end in (found.end(1), found.end(2)) if end > 0] if found else []
    elided = [(cut, "ا" + word[cut:]) for cut in cuts if word[cut - 1 : cut + 1] == "لل"]
    return [*elided, *((cut, word[cut:]) for cut in cuts)]


def tokens_of(example: Example, learning: bool = False, cuts: Iterable[int] = ()) -> list[Token]:
    """Cut before an article, a cue and a known name; when `learning`, also wherever people cut a word."""
    tokens = tokenize(example.text)
    if example.text.isascii() and not learning:
        return tokens
    cuts = [*cuts, *(match.start for match in example.matches)]
    cuts += [found.end() for start, end in tokens if (found := _BEFORE_ARTICLE.match(example.text, start, end))]
    cuts += [start + cut for start, end in tokens for cut in _before_a_cue(example.text[start:end])]
    cuts += [border for span in example.spans for border in span[:2]] if learning else []
    inside = set(cuts) - {border for token in tokens for border in token}
    return split_at(tokens, inside) if inside else tokens


@lru_cache(maxsize=100_000)
def _before_a_cue(word: str) -> list[int]:
    key = name_key(word)
    cuts = [cut for cut, rest in without_prefixes(key) if rest in CUES and word[cut : cut + 1].isalpha()]
    return [] if key in CUES else cuts[:1]


def plain(word: str) -> str:
    """Links and handles say nothing by their letters, and a word with Arabic's vowel marks is the word without."""
    if word[0] == "@":
        return "@"
    return "://" if len(word) > 4 and _LINK.match(word) else word.translate(_ORNAMENTS) or word
