"""A place's other names: which are worth showing, and what a country is called in each language."""

import unicodedata
from collections.abc import Container, Iterable
from functools import cache
from typing import NamedTuple

import regex
from babel import Locale, localedata
from babel.core import get_global

from modelserver.text.names import name_key

SHOWN_ARABIC_NAMES = 3
SHOWN_NATIVE_NAMES = 4
# Persian and Urdu share the script, but most of their names have a letter outside this range.
_ARABIC = regex.compile(r"[\u0621-\u0652 ]+")
_CODE = regex.compile(r"[A-Z]{2,4}")
_LAST_LATIN = "\u036f"


class SortedNames(NamedTuple):
    shown: list[str]
    aliases: list[str]  # all that can be searched for, apart from the codes
    codes: list[str]


def sort_names(name: str, others: Iterable[str], country: str, local: Container[str] = ()) -> SortedNames:
    """Sort GeoNames' other names by their script, since it does not say what language each is in.

    `local` holds any names that are known to be in the local language.
    """
    arabic = []
    native = []
    foreign = []
    codes = []
    for other in sorted(others, key=lambda other: other not in local):
        # Names in lower case are machine transliterations.
        if not other or other == name or "a" <= other[0] <= "z":
            continue
        if _CODE.fullmatch(other):
            codes.append(other)
        elif _ARABIC.fullmatch(other):
            arabic.append(other)
        elif other in local or (other[0] > _LAST_LATIN and _script(other[0]) == _country_script(country)):
            native.append(other)
        else:
            foreign.append(other)
    shown = distinct(arabic[:SHOWN_ARABIC_NAMES] + native[:SHOWN_NATIVE_NAMES], name)
    return SortedNames(shown, arabic + native + foreign, codes)


def distinct(names: Iterable[str | None], main_name: str = "") -> list[str]:
    """The first spelling of each name, other than the main one."""
    seen = {name_key(main_name)}
    spellings = []
    for name in names:
        if name and (key := name_key(name)) not in seen:
            seen.add(key)
            spellings.append(name)
    return spellings


def language_of(country: str) -> str:
    locale = str(get_global("likely_subtags").get(f"und_{country}", "en"))
    return locale.partition("_")[0]


@cache
def country_name(code: str, language: str) -> str:
    if not localedata.exists(language):
        return ""
    return Locale(language).territories.get(code, "")


@cache
def _script(letter: str) -> str:
    """A letter's Unicode name starts with its script, as in GREEK SMALL LETTER ALPHA."""
    return unicodedata.name(letter, "?").split()[0]


@cache
def _country_script(country: str) -> str:
    native_name = country_name(country, language_of(country))
    return _script(native_name[:1] or "A")
