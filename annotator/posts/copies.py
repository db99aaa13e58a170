"""Which posts are copies of one another, and the sample that each group of copies falls in."""

import re
from hashlib import blake2b

from annotator.posts.models import Sample
from annotator.posts.stable_masking import stable_mask
from modelserver.text.names import name_key

# Each branch starts with a plain character, which lets the search skip ahead quickly.
_PASSED_ON = re.compile(r"@[A-Za-z0-9_]+(?:(?:-[a-z0-9]+)*(?:\.[a-z0-9_-]+)+)?|https?://[!-~]*|pic\.twitter\.com/\w*")
_VIA = re.compile(r"\b(?:via|RT|MT|عبر) *(?=@)")
_MAY_BE_MASKED = re.compile(r"[\d@](?:(?<=\w@)|(?:\W{0,3}+\d){6})")
_ARABIC = re.compile("[\u0621-\u06ff]+")
_LATIN = re.compile("[a-z]+")


class _Folded(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = name_key(f"a{chr(code)}a")[1:-1]
        return folded


_FOLDED = _Folded({ord("."): " "})  # 5.8 is not 58


def words(text: str) -> str:
    """What a post says: no retweet marks, handles, links, case, accents, punctuation or emoji."""
    if _MAY_BE_MASKED.search(text):  # Posts that look the same to people, and in a release, are copies.
        text = stable_mask(text)
    if "@" in text:
        text = _VIA.sub("", text)
    if "@" in text or "/" in text:
        text = _PASSED_ON.sub(" ", text)
    return " ".join(text.translate(_FOLDED).split())


def copy_key(said: str) -> int:
    return int.from_bytes(blake2b(said.encode(), digest_size=8).digest(), signed=True)


def language(said: str) -> str:
    """By script. Arabic posts often carry English hashtags, and seldom the other way round."""
    arabic = 0 if said.isascii() else sum(map(len, _ARABIC.findall(said)))
    return "ar" if arabic and 2 * arabic >= sum(map(len, _LATIN.findall(said))) else "en"


def sample_for(key: int, control_share: float) -> str:
    """Drawn from the text itself, so that no order or repetition of imports can change it."""
    draw = (key >> 24) % 2**20 / 2**20
    return _CONTROL if draw < control_share else _DEV if draw < 1.5 * control_share else _POOL


_CONTROL, _DEV, _POOL = Sample.CONTROL.value, Sample.DEV.value, Sample.POOL.value
