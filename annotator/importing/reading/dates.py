"""Reading dates as people, spreadsheets and services spell them."""

import contextlib
import re
import warnings
from datetime import UTC, date, datetime, timedelta
from typing import Any

from annotator.importing.reading.rows import Unreadable, quoted

MAX_DATE_LENGTH = 80
SECONDS_A_DAY = 86_400
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# A larger Unix time is in milliseconds.
MAX_UNIX_SECONDS = 1e11
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)}
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(?P<first>\d{1,2}) ?([./-]) ?(?P<second>\d{1,2}) ?\2 ?\d{2,4}(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}")
_SPREADSHEET_DAYS = re.compile(r"\d{5}([.,]\d+)?")
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}")
# dateutil would read GMT+3 as three hours behind, and refuse a zone's name in brackets.
_MISREAD_ZONE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)")


class AmbiguousDate(Unreadable):
    pass


def read_date(value: Any, order: str) -> datetime:
    """In UTC, which is also assumed where no zone is given.

    Raises ValueError if this is no date.
    """
    if isinstance(value, str):
        value = value.strip()
    try:
        moment = _parse(value, order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ArithmeticError, OSError, TypeError, Warning) as error:
        raise ValueError from error


def date_order(value: Any) -> str:
    """Gives "dmy" or "mdy" if the date can be read only that way, and otherwise ""."""
    match = _DAY_AND_MONTH.search(value) if isinstance(value, str) else None
    if match and int(match["first"]) > len(_MONTHS):
        return "dmy"
    if match and int(match["second"]) > len(_MONTHS):
        return "mdy"
    return ""


def _parse(value: Any, order: str) -> datetime:
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    text = str(value)
    if len(text) > MAX_DATE_LENGTH:
        raise ValueError
    if moment := _parse_x_date(text):
        return moment
    if _SPREADSHEET_DAYS.fullmatch(text):
        days = float(text.replace(",", "."))
        return SPREADSHEET_EPOCH + timedelta(seconds=round(days * SECONDS_A_DAY))
    if _UNIX_TIME.fullmatch(text):
        seconds = float(text)
        if seconds > MAX_UNIX_SECONDS:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    return _parse_free_form(text, day_first=_is_day_first(text, order))


def _parse_x_date(text: str) -> datetime | None:
    """Such as `Mon Jun 05 03:59:41 +0000 2017`. Slicing is many times quicker than dateutil."""
    if len(text) != 30 or text[20:25] != "+0000" or text[4:7] not in _MONTHS:
        return None
    month = _MONTHS[text[4:7]]
    day = text[8:10]
    time = text[11:19]
    year = text[26:]
    return datetime.fromisoformat(f"{year}-{month:02}-{day}T{time}Z")


def _is_day_first(text: str, order: str) -> bool:
    if _YEAR_FIRST.match(text):
        return False
    order = order or date_order(text)
    if order:
        return order == "dmy"
    match = _DAY_AND_MONTH.search(text)
    if match and int(match["first"]) != int(match["second"]):
        raise AmbiguousDate(
            f"The date {quoted(text)} can be read day first or month first. Say which with --dates dmy or --dates mdy."
        )
    return False


def _parse_free_form(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    text = _MISREAD_ZONE.sub("", text)
    # dateutil only warns about a zone such as CST, which has several meanings.
    with warnings.catch_warnings(action="error"):
        # It takes what a date lacks from a default, so two defaults show whether the date is whole.
        one = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first)  # noqa: DTZ001
        other = parser.parse(text, default=datetime(2004, 2, 2), dayfirst=day_first)  # noqa: DTZ001
    if one != other:
        raise ValueError
    return one
