"""Which column holds what, and reading ids as people and spreadsheets spell them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from annotator.importing.reading.rows import Unreadable, quoted_list

# For each role, the names that its column may have: best first, without case, spaces or
# punctuation.
_NAMES = {
    "id": "tweetid postid externalid statusid idstr messageid tweetidstr id uri معرف المعرف",
    "text": "fulltext text tweettext posttext tweet rawcontent content tweetcontent message messagetext post body "
    "tweetbody postbody messagebody sentence نص النص التغريدة تغريدة",
    "date": "createdat postedat tweetcreatedat datetime date timestamp created posted published publishedat "
    "createddate creationdate tweetdate postdate tweettime createdutc time التاريخ تاريخ",
    "event": "event eventname الحدث",
    "thread": "thread conversationid",
    "language": "lang language",
    "annotator": "annotator",
    "tokens": "tokens words",
    "labels": "locationmentions mentions spans label labels entities location locations",
}
_ROLE_OF_NAME: dict[str, str] = {}
for _role in sorted(_NAMES):
    _ROLE_OF_NAME |= dict.fromkeys(_NAMES[_role].split(), _role)
_RANK_OF_NAME = {name: rank for rank, name in enumerate(_ROLE_OF_NAME)}
# Services write these beside each other for one post, and the first is the whole of it.
_FORMS_OF_ONE_TEXT = (["fulltext", "text"], ["rawcontent", "content"])
_NOT_IN_A_NAME = re.compile(r"\(.*\)|[\W_]")
_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+?\d+|\d[eE]\+\d+|\d{16,}[.,]0+")
_PROTECTED_ID = re.compile(r"""="(.*)"|'(\d+)'?|(\d+)[.,]0+""")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,.'\s])\d{3}(\1\d{3}){3,}")
MAX_ID_LENGTH = 300
# A spreadsheet keeps 15 digits of a number.
MIN_ROUNDED_NUMBER = 1e15


def roles(names: Iterable[Any], chosen_columns: Mapping[str, str]) -> dict[str, Any]:
    """From what a column can hold to the one of these that holds it.

    The admin's choice comes first.
    """
    normalized = {name: _normalize(name) for name in names}
    columns: dict[str, Any] = {}
    for role, wanted in chosen_columns.items():
        if wanted in normalized and wanted:
            columns[role] = wanted
        elif wanted:
            alike = [name for name in normalized if normalized[name] == _normalize(wanted)]
            if alike:
                columns[role] = alike[0]
    for name in _best_first(normalized):
        role = _ROLE_OF_NAME[normalized[name]]
        if role not in chosen_columns and name not in columns.values():
            columns.setdefault(role, name)
    return columns


def likely_texts(names: Iterable[Any], chosen_columns: Mapping[str, str]) -> list[str]:
    """The columns that may hold the post. If there are several, the admin has to choose."""
    if "text" in chosen_columns:
        return []
    normalized = {name: _normalize(name) for name in names if name not in chosen_columns.values()}
    texts = [name for name in _best_first(normalized) if _ROLE_OF_NAME[normalized[name]] == "text"]
    if [normalized[name] for name in texts] in _FORMS_OF_ONE_TEXT:
        return texts[:1]
    return texts


def which_text(texts: list[str]) -> str:
    return f"More than one column may hold the posts: {quoted_list(texts)}. Say which with --column text=NAME."


def _best_first(normalized: dict[Any, str]) -> list[Any]:
    known = [name for name in normalized if normalized[name] in _ROLE_OF_NAME]
    return sorted(known, key=lambda name: _RANK_OF_NAME[normalized[name]])


def _normalize(name: Any) -> str:
    return _NOT_IN_A_NAME.sub("", str(name)).casefold()


def read_id(value: Any) -> str:
    if type(value) is str and value.isdigit() and len(value) < MAX_ID_LENGTH and value.isascii():
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < MIN_ROUNDED_NUMBER:
        value = int(value)
    if value is None or not str(value).strip():
        raise Unreadable("The row has no id.")
    if isinstance(value, bool | list | dict):
        raise Unreadable("The id is neither text nor a number.")
    text = str(value).strip()
    if _ROUNDED_ID.fullmatch(text) or (isinstance(value, float) and abs(value) >= MIN_ROUNDED_NUMBER):
        raise Unreadable(
            f"A spreadsheet rounded the id to {text[:30]}, and its last digits are lost. "
            "Export the posts again, with the id column formatted as text."
        )
    # People write ="123" or '123 to keep a spreadsheet from rounding.
    if protected := _PROTECTED_ID.fullmatch(text):
        text = protected[protected.lastindex or 0]
    elif _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if not 0 < len(text) <= MAX_ID_LENGTH or not text.isprintable():
        raise Unreadable("An id is 1 to 300 printable characters. If this one is garbled, see --encoding.")
    return text
