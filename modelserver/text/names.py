"""One spelling for all the ways in which a place's name is typed."""

import re
import unicodedata
from functools import lru_cache

import regex

_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_SILENT = regex.compile(r"[\p{M}\p{Cf}ـ'’ʼʻ‘`.]")
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_PLAIN = re.compile(r"[A-Za-z]+(?: [A-Za-z]+)*")
_VARIANTS = str.maketrans("ىیةکٱıøłđ٠١٢٣٤٥٦٧٨٩", "ييهكاiold0123456789")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Folds case, accents, punctuation, hashtags and Arabic letter variants: `#PortArthur` gives `port arthur`."""
    if name.isascii() and _PLAIN.fullmatch(name):  # Most names are, and building a gazetteer folds a million.
        return name.lower()
    if name.startswith("#"):
        name = _CAMEL.sub(" ", name)
    bare = _SILENT.sub("", unicodedata.normalize("NFKD", name.replace("ـ", "")).casefold())
    return " ".join(_WORD.findall(bare.translate(_VARIANTS)))


_TYPES = {
    ("country",): "republic kingdom دولة جمهورية مملكة سلطنة",
    ("state", "county"): "state province provincia governorate prefecture department region emirate territory estado"
    " محافظة ولاية إمارة إقليم مقاطعة",
    ("county", "district"): "county co parish district distrito division tehsil municipality borough canton"
    " condado قضاء لواء مديرية ضلع",
    ("state", "county", "city", "district", "neighborhood"): "area منطقة مركز",
    ("city",): "city town village township ciudad cidade مدينة قرية بلدة",
    ("district", "neighborhood"): "neighborhood neighbourhood حي ضاحية",
    ("country", "state", "region"): "island islands isle جزيرة جزر",
}
# Words that say what kind of place is meant, rather than which, and the levels that each may stand for.
TYPE_WORDS = {word: levels for levels, words in _TYPES.items() for word in name_key(words).split()}
_LINKS = {"the", "of", "de", "do", "da", "di", "del", "al", "el", "and"}
_SHORT = {
    "ft": "fort", "mt": "mount", "pt": "port", "ste": "sainte", "n": "north", "s": "south", "e": "east", "w": "west",
    "rd": "road", "ave": "avenue", "av": "avenue", "blvd": "boulevard", "hwy": "highway", "pkwy": "parkway",
    "dr": "drive", "ln": "lane", "sq": "square", "intl": "international", "univ": "university", "centre": "center",
    "bch": "beach", "cnty": "county", "dist": "district", "ش": "شارع", "ط": "طريق",
}  # fmt: skip


def spelled_out(key: str) -> list[str]:
    """The key's words with no abbreviations and no Arabic article: `st` is a saint first and a street later."""
    words = key.split()
    if len(words) > 1:
        words = [
            ("street" if n else "saint") if word == "st" else _SHORT.get(word, word) for n, word in enumerate(words)
        ]
    return [word[2:] if word.startswith("ال") and len(word) > 3 else word for word in words]


def core_words(key: str) -> list[str]:
    """The words that say which place it is: `province of rieti` gives `rieti`, and `محافظه الخفجي` gives `خفجي`."""
    words = spelled_out(key)
    return [word for word in words if word not in TYPE_WORDS and word not in _LINKS] or words


def stem(key: str) -> str:
    return key if key.isascii() and " " not in key else "".join(core_words(key))
