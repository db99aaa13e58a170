"""Which column holds what, and reading ids and dates as people spell them."""

import contextlib
import re
import warnings
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

from annotator.importing.reading.rows import Unreadable, quoted, quoted_list

# Best first, without case, spaces or punctuation.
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
_RANKS = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
# Services write these beside each other for one post, and the first is the whole of it.
_FORMS_OF_ONE_TEXT = (["fulltext", "text"], ["rawcontent", "content"])
_NOT_IN_A_NAME = re.compile(r"\(.*\)|[\W_]")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+?\d+|\d[eE]\+\d+|\d{16,}[.,]0+")
_WRAPPED = re.compile(r"""="(.*)"|'(\d+)'?|(\d+)[.,]0+""")
_GROUPED = re.compile(r"\d{1,3}([,.'\s])\d{3}(\1\d{3}){3,}")
_MONTHS = dict(zip("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), range(1, 13), strict=True))  # noqa: SIM905
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2}) ?([./-]) ?(\d{1,2}) ?\2 ?\d{2,4}(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}")


def roles(names: Iterable[Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """From what a column can hold to the one of these that holds it. The admin's choice comes first."""
    plain = {name: _plain(name) for name in names}
    found: dict[str, Any] = {}
    for role, wanted in chosen.items():
        if wanted in plain and wanted:
            found[role] = wanted
        elif wanted:
            alike = [name for name in plain if plain[name] == _plain(wanted)]
            if alike:
                found[role] = alike[0]
    for name in _best_first(plain):
        role = _RANKS[plain[name]][0]
        if role not in chosen and name not in found.values():
            found.setdefault(role, name)
    return found


def likely_texts(names: Iterable[Any], chosen: Mapping[str, str]) -> list[str]:
    """The columns that may hold the post. If there are several, the admin has to choose."""
    if "text" in chosen:
        return []
    plain = {name: _plain(name) for name in names if name not in chosen.values()}
    texts = [name for name in _best_first(plain) if _RANKS[plain[name]][0] == "text"]
    if [plain[name] for name in texts] in _FORMS_OF_ONE_TEXT:
        return texts[:1]
    return texts


def which_text(texts: list[str]) -> str:
    return f"More than one column may hold the posts: {quoted_list(texts)}. Say which with --column text=NAME."


def _best_first(plain: dict[Any, str]) -> list[Any]:
    known = [name for name in plain if plain[name] in _RANKS]
    return sorted(known, key=lambda name: _RANKS[plain[name]])


def _plain(name: Any) -> str:
    return _NOT_IN_A_NAME.sub("", str(name)).casefold()


def read_id(value: Any) -> str:
    if type(value) is str and value.isdigit() and len(value) < 300 and value.isascii():
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if value is None or not str(value).strip():
        raise Unreadable("The row has no id.")
    if isinstance(value, bool | list | dict):
        raise Unreadable("The id is neither text nor a number.")
    text = str(value).strip()
    if _ROUNDED.fullmatch(text) or (isinstance(value, float) and abs(value) >= 1e15):
        raise Unreadable(
            f"A spreadsheet rounded the id to {text[:30]}, and its last digits are lost. "
            "Export the posts again, with the id column formatted as text."
        )
    if wrapped := _WRAPPED.fullmatch(text):  # the ways to keep a spreadsheet from rounding
        text = wrapped[wrapped.lastindex or 0]
    elif _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if not 0 < len(text) <= 300 or not text.isprintable():
        raise Unreadable("An id is 1 to 300 printable characters. If this one is garbled, see --encoding.")
    return text


def read_date(value: Any, order: str) -> datetime:
    """In UTC, which is also assumed where no zone is given. Raises ValueError if this is no date."""
    try:
        moment = _date(value.strip() if isinstance(value, str) else value, order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ArithmeticError, OSError, TypeError, Warning) as error:
        raise ValueError from error


def date_order(value: Any) -> str:
    """What a date shows of its file's order of day and month, if anything."""
    found = _DAY_AND_MONTH.search(value) if isinstance(value, str) else None
    return "" if not found else "dmy" if int(found[1]) > 12 else "mdy" if int(found[3]) > 12 else ""


class AmbiguousDate(Unreadable):
    pass


def _date(value: Any, order: str) -> datetime:
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    value = str(value)
    if len(value) > 80:
        raise ValueError
    if len(value) == 30 and value[20:25] == "+0000" and value[4:7] in _MONTHS:  # X's: Mon Jun 05 03:59:41 +0000 2017
        return datetime.fromisoformat(f"{value[26:]}-{_MONTHS[value[4:7]]:02}-{value[8:10]}T{value[11:19]}Z")
    if re.fullmatch(r"\d{5}([.,]\d+)?", value):  # a spreadsheet's count of days
        days = float(value.replace(",", "."))
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(days * 86_400))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", value):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(value)
    order = "mdy" if _YEAR_FIRST.match(value) else order or date_order(value)
    if not order and (found := _DAY_AND_MONTH.search(value)) and int(found[1]) != int(found[3]):
        raise AmbiguousDate(
            f"The date {quoted(value)} can be read day first or month first. Say which with --dates dmy or --dates mdy."
        )
    return _spelled_out(value, day_first=order == "dmy")


def _spelled_out(value: str, day_first: bool) -> datetime:
    from dateutil import parser

    # dateutil takes what a date lacks from a default, and reads GMT+3 as three hours behind.
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)", "", value)
    with warnings.catch_warnings(action="error"):  # a zone's abbreviation, such as CST, has several meanings
        one, other = (
            parser.parse(value, default=datetime(year, day, day), dayfirst=day_first)  # noqa: DTZ001
            for year, day in ((2000, 1), (2004, 2))
        )
    if one != other:
        raise ValueError
    return one
