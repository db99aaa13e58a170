"""One spelling for all the ways in which a place's name is typed."""

import unicodedata

import regex

_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_SILENT = regex.compile(r"[\p{M}\p{Cf}ـ'’ʼʻ‘`.]")
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_VARIANTS = str.maketrans("ىیةکٱıøłđ٠١٢٣٤٥٦٧٨٩", "ييهكاiold0123456789")


def name_key(name: str) -> str:
    """Folds case, accents, punctuation, hashtags and Arabic letter variants: `#PortArthur` gives `port arthur`."""
    if name.startswith("#"):
        name = _CAMEL.sub(" ", name)
    bare = _SILENT.sub("", unicodedata.normalize("NFKD", name.replace("ـ", "")).casefold())
    return " ".join(_WORD.findall(bare.translate(_VARIANTS)))
