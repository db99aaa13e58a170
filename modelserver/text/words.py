"""A post as taggers read it: its tokens, with Arabic's attached prepositions cut off."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import CUES
from modelserver.text.names import name_key
from modelserver.text.tokens import LINK, Token, split_at, tokenize

# The prefixes are "and", and then "in", "to" or "like". "Like" is rare before a name, so it counts
# only before the article: otherwise كورونا (corona) would be "like Verona".
_PREFIXES = regex.compile(r"([وف])?([بل]|ك(?=ال))?(?=\p{Arabic}{3})")
_PREFIXES_BEFORE_ARTICLE = regex.compile(r"(?:[وف]?[بك]|[وف])(?=ال\p{Arabic}{3})|[وف]?ل(?=ل\p{Arabic}{3})")
# A table for `translate` that drops the tatweel, which only stretches a word, and the vowel marks.
_ARABIC_MARKS = dict.fromkeys([0x640, *range(0x64B, 0x653)])
_LINK = regex.compile(LINK)


def without_prefixes(word: str) -> list[tuple[int, str]]:
    """Each way to read the word as a name after a prefix: where the name starts, and how it is spelt."""
    prefixes = _PREFIXES.match(word)
    if not prefixes:
        return []
    cuts = [end for end in (prefixes.end(1), prefixes.end(2)) if end > 0]
    # After "to", the article loses its first letter, which is put back here.
    with_article = [(cut, "ا" + word[cut:]) for cut in cuts if word[cut - 1 : cut + 1] == "لل"]
    as_written = [(cut, word[cut:]) for cut in cuts]
    return with_article + as_written


def tokens_of(example: Example, learning: bool = False, cuts: Iterable[int] = ()) -> list[Token]:
    """Words are cut before an article, a cue word and a known name, and at the given `cuts`.

    When `learning`, they are also cut wherever one of the example's spans starts or ends.
    """
    text = example.text
    tokens = tokenize(text)
    if text.isascii() and not learning:
        return tokens
    all_cuts = set(cuts)
    all_cuts.update(match.start for match in example.matches)
    token_borders = set()
    for start, end in tokens:
        token_borders.add(start)
        token_borders.add(end)
        if prefixes := _PREFIXES_BEFORE_ARTICLE.match(text, start, end):
            all_cuts.add(prefixes.end())
        if cut := _cut_before_cue(text[start:end]):
            all_cuts.add(start + cut)
    if learning:
        for span in example.spans:
            all_cuts.update((span.start, span.end))
    inside_tokens = all_cuts - token_borders
    return split_at(tokens, inside_tokens) if inside_tokens else tokens


@lru_cache(maxsize=100_000)
def _cut_before_cue(word: str) -> int | None:
    """Where a cue word such as "city" starts, if the word is one with a prefix."""
    key = name_key(word)
    if key in CUES:
        return None
    for cut, rest in without_prefixes(key):
        if rest in CUES and word[cut : cut + 1].isalpha():
            return cut
    return None


def plain(word: str) -> str:
    """A word as a feature: all handles are alike, so are all links, and Arabic's vowel marks are dropped."""
    if word[0] == "@":
        return "@"
    if len(word) > len("www.") and _LINK.match(word):
        return "://"
    return word.translate(_ARABIC_MARKS) or word
