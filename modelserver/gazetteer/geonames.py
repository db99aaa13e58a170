"""GeoNames records, from its dumps or from packages."""

import unicodedata
from collections.abc import Container, Iterable
from functools import cache

import regex
from babel import Locale, localedata
from babel.core import get_global

from modelserver.text.names import name_key

# Persian and Urdu share the script, but not these letters alone.
_ARABIC = regex.compile(r"[\u0621-\u0652 ]+")
_CODE = regex.compile(r"[A-Z]{2,4}")


def sort_names(
    name: str, others: Iterable[str], country: str, local: Container[str] = ()
) -> tuple[list[str], list[str], list[str]]:
    """GeoNames does not say what language a name is in. Gives those worth showing, the rest, and codes."""
    arabic, native, rest, codes = [], [], [], []
    for other in sorted(others, key=lambda other: other not in local):
        if not other or other == name or "a" <= other[0] <= "z":  # Those in lower case are machine transliterations.
            continue
        if _CODE.fullmatch(other):
            codes.append(other)
        elif _ARABIC.fullmatch(other):
            arabic.append(other)
        elif other in local or (other[0] > "\u036f" and _script(other[0]) == _script_of(country)):
            native.append(other)
        else:
            rest.append(other)
    return distinct([*arabic[:3], *native[:4]], name), [*arabic, *native, *rest], codes


def distinct(names: Iterable[str | None], but: str = "") -> list[str]:
    """The first spelling of each name."""
    by_key = {name_key(but): ""}
    for name in filter(None, names):
        by_key.setdefault(name_key(name), name)
    return [name for name in by_key.values() if name]


def language_of(country: str) -> str:
    return str(get_global("likely_subtags").get(f"und_{country}", "en")).partition("_")[0]


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]


@cache
def _script_of(country: str) -> str:
    return _script(country_name(country, language_of(country))[:1] or "A")


@cache
def country_name(code: str, language: str) -> str:
    return Locale(language).territories.get(code, "") if localedata.exists(language) else ""
