"""One spelling for all the ways in which a place's name is typed."""

import re
import unicodedata
from functools import lru_cache

import regex

MAX_KEY_LENGTH = 200  # as a project stores it
_CAMEL_CASE_BORDER = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_IGNORED = regex.compile(r"[\p{M}\p{Cf}ـ'’ʼʻ‘`.]")
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_ASCII_WORDS = re.compile(r"[A-Za-z]+(?: [A-Za-z]+)*")
_LETTER_VARIANTS = str.maketrans("ىیةکٱıøłđ٠١٢٣٤٥٦٧٨٩", "ييهكاiold0123456789")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Folds case, accents, punctuation, hashtags and Arabic letter variants: `#PortArthur` gives `port arthur`."""
    # Most names take this short cut, and building a gazetteer folds a million of them.
    if name.isascii() and _ASCII_WORDS.fullmatch(name):
        return name.lower()
    if name.startswith("#"):
        name = _CAMEL_CASE_BORDER.sub(" ", name)
    # Decomposing makes each accent a character of its own, which can then be dropped.
    decomposed = unicodedata.normalize("NFKD", name.replace("ـ", ""))
    bare = _IGNORED.sub("", decomposed.casefold())
    return " ".join(_WORD.findall(bare.translate(_LETTER_VARIANTS)))


_TYPE_WORDS_BY_LEVELS = {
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


def _levels_by_type_word() -> dict[str, tuple[str, ...]]:
    levels_by_word = {}
    for levels, words in _TYPE_WORDS_BY_LEVELS.items():
        for word in name_key(words).split():
            levels_by_word[word] = levels
    return levels_by_word


# Words that say what kind of place is meant, rather than which, and the levels that each may stand for.
TYPE_WORDS = _levels_by_type_word()
_FUNCTION_WORDS = {"the", "of", "de", "do", "da", "di", "del", "al", "el", "and"}
_ABBREVIATIONS = {
    "ft": "fort",
    "mt": "mount",
    "pt": "port",
    "ste": "sainte",
    "n": "north",
    "s": "south",
    "e": "east",
    "w": "west",
    "rd": "road",
    "ave": "avenue",
    "av": "avenue",
    "blvd": "boulevard",
    "hwy": "highway",
    "pkwy": "parkway",
    "dr": "drive",
    "ln": "lane",
    "sq": "square",
    "intl": "international",
    "univ": "university",
    "centre": "center",
    "bch": "beach",
    "cnty": "county",
    "dist": "district",
    "ش": "شارع",
    "ط": "طريق",
}


def spelled_out(key: str) -> list[str]:
    """The key's words, with abbreviations written out and without the Arabic article."""
    words = key.split()
    # A name of one word is not taken for an abbreviation.
    may_abbreviate = len(words) > 1
    spelled: list[str] = []
    for word in words:
        if may_abbreviate and word == "st":
            word = "street" if spelled else "saint"
        elif may_abbreviate:
            word = _ABBREVIATIONS.get(word, word)
        if word.startswith("ال") and len(word) > 3:
            word = word[2:]
        spelled.append(word)
    return spelled


def core_words(key: str) -> list[str]:
    """The words that say which place it is: `province of rieti` gives `rieti`, and `محافظه الخفجي` gives `خفجي`."""
    words = spelled_out(key)
    core = [word for word in words if word not in TYPE_WORDS and word not in _FUNCTION_WORDS]
    return core or words


def stem(key: str) -> str:
    """The core words run together, so that `Harris County` and `#Harris` give the same."""
    if key.isascii() and " " not in key:
        return key
    return "".join(core_words(key))


def mention_key(name: str) -> str:
    return name_key(name)[:MAX_KEY_LENGTH]
