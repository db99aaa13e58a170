"""Finding phone numbers. Seven digits or more are one, unless they are plainly something else.

Numbering plans would not help: nearly any such run is a valid number somewhere, and a post may
come from anywhere.
"""

import re
from collections.abc import Iterator

import regex

Range = tuple[int, int]  # start and end

FEWEST_DIGITS = 7
MAX_HOUSE_NUMBER_DIGITS = 5
# A block of houses, as in 1200-1400 Main St, spans no more numbers than this.
MAX_HOUSES_IN_BLOCK = 500
# How many characters before a number are searched for a word such as "call".
CALL_WORD_REACH = 30
_FLAGS = regex.VERBOSE | regex.V1
_DAY = r"(?:3[01]|[012]?\d)"
# Years that start with 14 are of the Islamic calendar.
_YEAR = r"(?:19|20|14)\d\d"
_UNDER_SIXTY = r"[0-5]?\d"
# Hardly anyone lives beyond 70°, and Lebanese mobile numbers are written as 70.123456.
_LATITUDE = r"(?:[1-6]\d|\d)\.\d{2,}"
_LONGITUDE = r"(?:1[0-7]\d|[1-9]\d|\d)\.\d{2,}"
_MINUTES = rf"\d{{1,3}} \ {_UNDER_SIXTY} (?:\ {_UNDER_SIXTY})? (?:\.\d{{1,4}})?"

# Digits that are no phone number. They are blanked out first, so that two such numbers side by side
# do not add up to one.
_OTHER_DIGITS = regex.compile(
    rf"""
    # Handles, addresses and links. What is private in them has been masked already.
      @\w++ (?:[.\-@]0++(?!\d))*+ | (?<=[A-Za-z]) / (?: 0++ (?![ \d]*+[1-9]) [/?=&.\-%\#:@]*+ )++
    | \b (?:t\.co|bit\.ly|pic\.twitter\.com) / [A-Za-z0-9]{{1,10}} (?![A-Za-z0-9])
    # Dates and times.
    | (?<![\d+]|\d[./\-_])
      (?: (?:{_DAY}-)? {_DAY} \ ?(?P<gap>[./\-_])\ ? {_DAY} \ ?(?P=gap)\ ? {_YEAR}
        | {_YEAR} \ ?(?P<gap>[./\-_])\ ? {_DAY} \ ?(?P=gap)\ ? {_DAY}
        | {_DAY} / {_DAY} / \d\d ) (?![./\-]?\d)
    | (?<!\d:?) [012]?\d (?: :[0-5]\d (?::[0-5]\d)? (?!:?\d) | \.[0-5]\d\ ?(?i:[ap]m) )
    # Amounts.
    | (?<![\d+]|\d[,٬]) [1-9]\d{{0,2}} (?:[,٬]\d\d(?=[,٬]))*+ (?:[,٬]\d\d\d)++ (?:\.\d\d?)? (?![\-.]?\d|,\d{{4}}(?!\d))
    | (?:[$€£₹]|\b(?:Rs\.?|USD|EUR|LKR|INR)\ ?) [1-9] (?: \d{{0,6}} 0*+ | \d{{0,2}}(?:\.\d\d\d)++ ) (?![^\w\s]?\d)
    # Roads and house numbers.
    | \b (?: (?:I-|US-|(?i:hwy|highway|route|interstate)\ |طريق\ |شارع\ ) [1-9]\d{{0,2}} | FM\ [1-9]\d{{0,3}} )
      (?! [^\w\s,/]?\d | /\d{{4}} | \ \d{{6}}(?!\d) | \ \d{{3}}[\ .\-]\d{{4}} )
    | (?<!\d|\d[.\-]) \d{{1,3}} (?i:st|nd|rd|th) \b
    | (?<=\d\ ) 1/2 (?=\ \p{{L}})
    # Coordinates: a pair, one that is labelled, or degrees and minutes.
    | (?<![\d+]|\d[./]) {_LATITUDE} (?:\ ?[,;]\ ?|\ ) [\-−]? {_LONGITUDE} (?![./\-]?\d)
    | \b (?i:lat|latitude|lon|lng|long|longitude) [\ :=.]{{1,3}} [\-−]? {_LONGITUDE} (?![./\-]?\d)
    | (?<![\d+]|\d[./]) {_LONGITUDE} (?=\ ?(?:°|[NSEW]\b))
    | \b (?: [NSEW]\ ?{_MINUTES} | [NS]\ ?{_LATITUDE} | [EW]{_LONGITUDE} )
      (?! [./\-]?\d | \ \d{{1,6}} (?![\d.\-]|\ \d{{3}}) )
    | (?<![\d+]|\d[\ ./\-]) {_MINUTES} (?=\ ?[NSEW]\b)
    """,
    _FLAGS,
)

# What may stand between two digits of one number.
_GAP = r"""
    [\p{M}\p{Cf}]{0,3}
    (?: [:*_~|\\٫]
      | ,(?=\d{3},\d{4}(?!\d)) | (?<=(?<!\d)\d{3},\d{3}),(?=\d{4}(?!\d))
      | [)\]]? \p{Zs}{0,2} [./\p{Pd}−•·∙⋅‧・●|]{0,2} \p{Zs}{0,2} [(\[]? )
    \p{Cf}{0,3}
"""
_DIGIT_RUN = regex.compile(rf"\+? \d (?> {_GAP} \d ){{{FEWEST_DIGITS - 1},}}", _FLAGS)

# A phone number that is complete, so that the digits beside it are no part of it.
_COMPLETE_NUMBER = regex.compile(
    r"""
    (?<![^\s(]) (?: (?:\+\d{1,3}|0\d{0,4}|1) [\ .\-(]{1,4} )?
    (?: \d{3} \D{0,4} \d{3} \D{1,3} \d{4} | \+?\d{10,} ) (?!\S)
    """,
    _FLAGS,
)
# A shorter number is taken for complete only where a house number and its street follow.
_LOCAL_NUMBER = regex.compile(r"\d{7,}|\d{2,4}[./\-]\d{6,}|\d{3}-\d{4}|\d{4}[ \-]\d{4}|\d{5}[ \-]\d{5}")
_STREET_WORD = r"(?i:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|ct|court|pkwy|way)\b"
_STREET_NAME = regex.compile(rf",? (?:[\p{{L}}.']{{1,20}} ){{1,3}}{_STREET_WORD}")
_NUMBERED_STREET = regex.compile(rf"[1-9]\d{{0,4}}[ \-]{{1,3}}[1-9]\d{{0,2}} {_STREET_WORD}")
# A house number or a block of them, perhaps after a date.
_HOUSES = regex.compile(
    rf"(?:(?:{_DAY}/{_DAY}|{_YEAR}|[12]\d) )?(?P<first>[1-9]\d{{0,4}})(?:-(?P<last>[1-9]\d{{0,4}}))?"
)
# Some states' codes are left out, because they are ordinary words too.
_AFTER_A_STATE = regex.compile(r"(?<=\b(?!IN|ME|OR|OK|HI)[A-Z]{2},? |\bTexas,? )")
_ZIP_CODE = regex.compile(r"\d{5}(?:-\d{4})?(?= (?!\d{5})|$)")

_NOT_A_PHONE = regex.compile(
    rf"""
      {_YEAR} (?: [\ /–\-]+ {_YEAR} )+ | {_YEAR} \.\ \d{{3}}   # years
    | [1-9] [.\s] \d{{3}} [.\s] 000                            # a few millions
    | [1-8]\d{{4}} - \d{{4}}                                   # ZIP+4; with a 9, a Brazilian mobile
    """,
    _FLAGS,
)
_MONEY = regex.compile(r"(?i)[1-9](?:\d{6}|[\d. ]{3,12}000) ?(?:dollars|euros|rupees|usd|دولار|ريال|دينار|ليرة|جنيه)")
_COUNTED_RANGE = regex.compile(
    r"(?i)([1-9]\d{0,4}00) ?[–\-] ?([1-9]\d{0,4}00) (?:people|homes|houses|families|acres|شخص)"
)
# After one of these a number is a phone's, whatever else it looks like.
_CALL_WORD = regex.compile(
    r"(?ir)(?:\b(?:call|ring|tel|ph|phone|mob|mobile|cell|contact|whatsapp|dial|hotline|helpline)\b"
    r"|اتصل|اتصال|هاتف|رقم|جوال|موبايل|واتس|تواصل|تلفون|[☎📞📱📲])[^\d\n]{0,12}"
)
_MAY_HAVE_NUMBER = re.compile(r"\d(?:[\W_]{0,14}+\d){6}")
_MASKED_HANDLE = re.compile("@0+")
_EASTERN_DIGIT = regex.compile(r"(?![0-9])\d")


def mask_phones(text: str) -> str:
    # This quick test spares most texts the slow patterns.
    if not _MAY_HAVE_NUMBER.search(_MASKED_HANDLE.sub("@", text)):
        return text
    # Both of these steps keep the text's length, so positions in `candidates` are positions in `text`.
    with_ascii_digits = _EASTERN_DIGIT.sub(_as_ascii_digit, text)
    candidates = _OTHER_DIGITS.sub(lambda other: "x" * len(other[0]), with_ascii_digits)
    masked = list(text)
    for run in _DIGIT_RUN.finditer(candidates):
        for start, end in _phones_in(run):
            for position in range(start, end):
                if candidates[position].isdecimal():
                    masked[position] = "0"
    return "".join(masked)


def _as_ascii_digit(digit: regex.Match[str]) -> str:
    # Python may know an older Unicode than `regex` does.
    return str(int(digit[0])) if digit[0].isdecimal() else "0"


def _phones_in(run: regex.Match[str]) -> Iterator[Range]:
    """A run of digits may hold several numbers, and a postcode or a house number beside them."""
    text = run.string
    done = run.start()
    for number in _COMPLETE_NUMBER.finditer(run[0]):
        start = run.start() + number.start()
        end = run.start() + number.end()
        if phone := _phone_between(text, done, start):
            yield phone
        yield start, end
        done = end
    if phone := _phone_between(text, done, run.end()):
        yield phone


def _phone_between(text: str, start: int, end: int) -> Range | None:
    """The phone number in this part of a run, without a ZIP code before it or a house number after it."""
    part = text[start:end]
    start += len(part) - len(part.lstrip(" -/"))
    end -= len(part) - len(part.rstrip(" -/("))
    if _digits_in(text[start:end]) < FEWEST_DIGITS and not text.startswith("+", start):
        return None
    follows_call_word = _CALL_WORD.match(text, max(0, start - CALL_WORD_REACH), start)
    if not follows_call_word:
        start = _after_zip_code(text, start, end)
    end = _before_house_number(text, start, end)
    if start < end and (follows_call_word or not _is_something_else(text, start, end)):
        return start, end
    return None


def _after_zip_code(text: str, start: int, end: int) -> int:
    zip_code = _ZIP_CODE.match(text, start, end)
    if not zip_code or not _AFTER_A_STATE.match(text, start):
        return start
    # If too few digits follow for a number of their own, these five are the start of the number.
    digits_after = _digits_in(text[zip_code.end() : end])
    if 0 < digits_after < FEWEST_DIGITS:
        return start
    return zip_code.end() + 1


def _before_house_number(text: str, start: int, end: int) -> int:
    number, _, house = text[start:end].rpartition(" ")
    if len(house) <= MAX_HOUSE_NUMBER_DIGITS and _LOCAL_NUMBER.fullmatch(number) and _STREET_NAME.match(text, end):
        return start + len(number)
    return end


def _is_something_else(text: str, start: int, end: int) -> bool:
    if _NOT_A_PHONE.fullmatch(text, start, end):
        return True
    if _MONEY.match(text, start) or _NUMBERED_STREET.match(text, start):
        return True
    if _STREET_NAME.match(text, end) and (houses := _HOUSES.fullmatch(text, start, end)):
        if not houses["last"]:
            return True
        return 0 < int(houses["last"]) - int(houses["first"]) <= MAX_HOUSES_IN_BLOCK
    counted = _COUNTED_RANGE.match(text, start)
    return bool(counted and int(counted[1]) < int(counted[2]))


def _digits_in(text: str) -> int:
    return sum(map(str.isdecimal, text))
