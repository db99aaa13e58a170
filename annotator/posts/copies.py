"""Which posts are copies of one another, and the sample that each group of copies falls in."""

import re
from hashlib import blake2b

from annotator.posts.models import Sample
from annotator.posts.stable_masking import stable_mask
from modelserver.text.names import name_key

# Each branch starts with a plain character, which lets the search skip ahead quickly.
_HANDLE_OR_LINK = re.compile(
    r"@[A-Za-z0-9_]+(?:(?:-[a-z0-9]+)*(?:\.[a-z0-9_-]+)+)?|https?://[!-~]*|pic\.twitter\.com/\w*"
)
_RETWEET_MARK = re.compile(r"\b(?:via|RT|MT|عبر) *(?=@)")
_MAY_BE_MASKED = re.compile(r"[\d@](?:(?<=\w@)|(?:\W{0,3}+\d){6})")
_ARABIC = re.compile("[\u0621-\u06ff]+")
_LATIN = re.compile("[a-z]+")
# An enum's value is slow to look up, and every imported post needs one.
_CONTROL = Sample.CONTROL.value
_DEV = Sample.DEV.value
_POOL = Sample.POOL.value


class _FoldingTable(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = name_key(f"a{chr(code)}a")[1:-1]
        return folded


_FOLDING_TABLE = _FoldingTable({ord("."): " "})  # 5.8 is not 58


def words(text: str) -> str:
    """A post's text, normalized: no retweet marks, handles, links, case, accents, punctuation or emoji."""
    # Posts that differ only in what is masked look the same to people, so they are copies.
    if _MAY_BE_MASKED.search(text):
        text = stable_mask(text)
    if "@" in text:
        text = _RETWEET_MARK.sub("", text)
    if "@" in text or "/" in text:
        text = _HANDLE_OR_LINK.sub(" ", text)
    return " ".join(text.translate(_FOLDING_TABLE).split())


def copy_key(normalized: str) -> int:
    return int.from_bytes(blake2b(normalized.encode(), digest_size=8).digest(), signed=True)


def language(normalized: str) -> str:
    """By script. Arabic posts often carry English hashtags, and seldom the other way round."""
    if normalized.isascii():
        return "en"
    arabic_letters = sum(map(len, _ARABIC.findall(normalized)))
    if not arabic_letters:
        return "en"
    latin_letters = sum(map(len, _LATIN.findall(normalized)))
    return "ar" if 2 * arabic_letters >= latin_letters else "en"


def sample_for(key: int, control_share: float) -> str:
    """Drawn from the text itself, so that no order or repetition of imports can change it."""
    # Twenty of the key's bits, as a number from 0 to 1.
    draw = (key >> 24) % 2**20 / 2**20
    if draw < control_share:
        return _CONTROL
    # The dev sample is half the size of the control sample.
    if draw < 1.5 * control_share:
        return _DEV
    return _POOL
