"""Finding members' names in a text, however they are run together."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import regex

from annotator.projects.guidelines import STARTING_GUIDELINES
from annotator.projects.models import Member, Project, Role
from annotator.projects.typesets import BUILT_IN

# Prolific's ids have this form. It also finds those of workers who never joined the project.
_WORKER_ID = r"[0-9a-f]{24}"
# A word in lower case or with one capital, a word in capitals, or one of a script that has no case.
_NAME_PART = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]{2,}|\p{Lu}{3,}(?!\p{Ll})|[\p{Lo}\p{M}]{3,}")
# Names that are too short or too general to identify anyone.
_ANONYMOUS_NAME = regex.compile(rf".{{,2}}(?<!\d)|\d{{,4}}|user|team|{'|'.join(Role.values)}")
# A word may start after an Arabic "and" or "to", or at a capital, as in NourHaddad.
_WORD_START = regex.compile(r"(?<=(?<!\p{L})[وفبلك]{0,2})|(?<=\p{L})(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})")
_WORD_END = regex.compile(r"(?!\p{L})|(?<=\p{Ll})(?=\p{Lu})")

# Names that are ordinary words too. Masking those would spoil the guidelines, and give the name away.
_GIVEN_NAMES = """
    april art bill brown chase clear dawn field grace grant green hill hope joy lake lane long
    mark max may page park read rich river rose short summer well white will wood young
"""
# Signs that an ordinary word is being used as a name.
_BEFORE_A_PERSON = regex.compile(r"(?i)(?<=\b(?:ask|asked|tell|told|by|per|cc|contact|thanks|says|said),? |[_\p{L}])")
_AFTER_A_PERSON = regex.compile(r"(?i)['’]s\b| (?:says|said|thinks|agrees|decides|will|knows)\b|[_\p{L}\d]")
_WITHIN_A_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}\p{Ll}")


class MemberNames:
    def __init__(self, project: Project) -> None:
        names = set()
        for name, kind, username in project.members.values_list("name", "kind", "user__username"):
            names |= {name, username or name}
            if kind in (Member.Kind.TEAM, Member.Kind.IMPORTED):
                names |= _short_forms(name) | _short_forms(username or "")
        folded = {fold(name) for name in names if not _ANONYMOUS_NAME.fullmatch(fold(name))}
        # An empty list would match everywhere.
        self._pattern = regex.compile(rf"\L<names>|{_WORKER_ID}", names=folded or {"\0"})

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of each name."""
        for match in self._pattern.finditer(fold(text), overlapped=True):
            start, end = match.span()
            if _WORD_START.match(text, start) and _WORD_END.match(text, end):
                yield start, end


def is_ordinary_word(text: str, start: int, end: int) -> bool:
    """True of `Mark each river`, and false of `ask mark` and `with Mark`."""
    if text[start:end].lower() not in _ordinary_words():
        return False
    named = _BEFORE_A_PERSON.match(text, start) or _AFTER_A_PERSON.match(text, end)
    return not (named or _WITHIN_A_SENTENCE.match(text, start))


@cache
def _ordinary_words() -> set[str]:
    """Those given names, and every word of the built-in guidelines and type definitions."""
    texts = [_GIVEN_NAMES, STARTING_GUIDELINES]
    for types in BUILT_IN.values():
        texts += [definition for *_, definition in types]
    return set(regex.findall(r"\w+", " ".join(texts).lower()))


def fold(text: str) -> str:
    """Without case or accents, and of the same length."""
    if text.isascii():
        return text.lower()
    return "".join(unicodedata.normalize("NFD", character.lower())[0] for character in text)


def _short_forms(name: str) -> set[str]:
    """What colleagues may type for Nour Haddad: either name, both joined, or one with an initial."""
    without_domain = name.partition("@")[0]
    parts = [part for part in _NAME_PART.findall(without_domain) if len(part) > 2]
    forms = set(parts)
    if len(parts) > 1:
        first = parts[0]
        last = parts[-1]
        forms |= {"".join(parts), first + last, last + first, first[0] + last}
    return forms
