"""The masking that ids and copy keys are made from. It must never change, and hides nothing from people.

Hashes of text that was masked in this way are stored where the text itself is not: in the ids of
deleted posts, and in the ids and checksums of ids-only releases that have been handed out. Only the
same rules find those posts again. What people see is masked by `modelserver.text.masking`, which may change.
"""

import re

import regex

_LINK = (
    r"(?:https?://t\.co/[A-Za-z0-9]+"
    r"|(?i:https?://|(?<![A-Za-z])www\.)[^\s<>\"“”]*[^\s<>\"“”.,;:!?)\]'’…،؛؟])"
)
_FLAGS = regex.VERBOSE | regex.V1
# Arabic is often typed with no space before a Latin word, so a name is in one script or the other.
_LATIN = r"[[\w]--[\p{scx=Arabic}&&\P{N}]--[\u200c\u200d\ufe0f]]"
_ARABIC = r"[\p{scx=Arabic}&&\w]"
_DOT = r"(?:\.|\ ?[\[(]dot[\])]\ ?)"
_NAMED = regex.compile(
    rf"""
    # An e-mail address, also as typed to keep it from robots, or with a slip of the space bar.
      (?<![{_LATIN}.+\-]) [{_LATIN}.+\-]++ (?:'[{_LATIN}.\-]++)?
      (?: (?:[@＠]|%40|\ ?[\[(]at[\])]\ ?) (?:[\w\-]++{_DOT})+ [A-Za-z]{{2,}}
        | (?i: \ ?@\ ?(?:gmail|hotmail|yahoo|outlook|icloud)\ ?\.\ ?com | @(?:gmail|hotmail|yahoo)\b ) )
    | (?<![{_ARABIC}.]) [{_ARABIC}.]++ @ {_ARABIC}++ \. {_ARABIC}++
    # Handles elsewhere than on X may go on with a domain; `@user.Houston` is a sentence typed without its space.
    | [@＠] {_LATIN}++ (?:@[A-Za-z0-9\-]+)? (?: (?:-[a-z0-9]+)* (?:\.[a-z0-9_][a-z0-9_\-]*)+ )?
    | [@＠] {_ARABIC} [{_ARABIC}_0-9]*+
    # A path on a social site starts with the account, unless it is one of the site's own folders.
    | (?<![A-Za-z0-9\-]|pic\.)
      (?i: (?:twitter|x|instagram|facebook|fb|snapchat|paypal|venmo|threads|telegram|patreon)\.(?:com|me|net)
         | (?:t|wa|m)\.me | (?:bsky|cash)\.app | (?:youtube|linkedin|reddit)\.com(?=/(?:user|in|u)/) )
      / (?:\#!/|profile/|profile\.php\?id=|add/|u/|in/|user/|people/|[$+])?+
      (?!(?:i|p|hashtag|search|intent|reel|watch)[/?]) \K (?:did:\w+:)? [{_LATIN}.%+\-]*{_LATIN}
    | (?:[?&](?:screen_name|via|phone|user_id)=|%40) \K [{_LATIN}.+%\-]+
    """,
    _FLAGS,
)
_DAY, _YEAR = r"(?:3[01]|[012]?\d)", r"(?:19|20|14)\d\d"
# These are set aside first, so that two of them side by side do not add up to a phone number.
_OTHER_DIGITS = regex.compile(
    rf"""
      {_LINK} | @\w+ | (?<![\w.\-]) [a-z0-9.\-]+ \.(?:com|org|net|gov|edu|info|int|[a-z][a-z]) / \S+
    | (?<![\d+]|\d[./\-])
      (?: (?:{_DAY}-)? {_DAY} \ ?(?P<a>[./\-])\ ? {_DAY} \ ?(?P=a)\ ? {_YEAR}
        | {_YEAR} \ ?(?P<a>[./\-])\ ? {_DAY} \ ?(?P=a)\ ? {_DAY}
        | {_DAY} / {_DAY} / \d\d ) (?![./\-]?\d)
    | (?<!\d) [012]?\d (?: :[0-5]\d (?::[0-5]\d)? (?!\d) | \.[0-5]\d\ ?(?i:[ap]m) )
    | (?<![\d+]|\d[,٬]) [1-9]\d{{0,2}} (?:[,٬]\d\d(?=[,٬]))* (?:[,٬]\d\d\d)+ (?:\.\d\d?)? (?![\-.]?\d)
    | (?:[$€£₹]|\b(?:Rs\.?|USD|EUR|LKR|INR)\ ?) [1-9][\d.,]*
    | \b (?:I-|US-|(?i:hwy|highway|route|interstate)\ |FM\ |طريق\ |شارع\ ) [1-9]\d{{0,3}} (?![\-.]?\d)
    """,
    _FLAGS,
)
_GAP = r"[\p{M}\p{Cf}]{0,3} (?: \)? \p{Zs}{0,2} [./\p{Pd}−]? \p{Zs}{0,2} \(? ) \p{Cf}{0,3}"
_NUMBER = regex.compile(rf"\+? \d (?> {_GAP} \d ){{6,}}", _FLAGS)
_NOT_A_PHONE = regex.compile(
    rf"""
      {_YEAR} (?: [\ /–\-]+ {_YEAR} )+ | {_YEAR} \.\ \d{{3}}                              # years
    | [1-9]\d{{0,2}} (?: (?:\.\d\d\d)+ | (?:\s\d\d\d)* \s000 ) | [1-9]\d{{0,3}} 0{{5,}}   # an amount
    | [1-9]\d{{0,4}}00 [\ –\-]+ [1-9]\d{{0,4}}00                                          # a range
    | (?:0|[1-9]\d?|1\d\d) \. (?!0\d{{7,10}}$) \d{{4,}}                                   # coordinates
    | \d{{1,3}}\.\d{{3,}} [\ \-]+ \d{{1,3}}\.\d{{3,}}
    """,
    _FLAGS,
)
_COUNTED = regex.compile(
    r"(?i) ?(?:dollars|euros|rupees|usd|people|acres|hectares|homes|lit(?:re|er)s|دولار|ريال|دينار|ليرة|جنيه|شخص)"
)
_STREET = regex.compile(r"(?i)\d{1,5}[ -]+\d{1,3}(?:st|nd|rd|th)? (?:st|street|ave|avenue|rd|road)\b")
# After one of these a number is a phone's, whatever else it looks like.
_CALL = regex.compile(
    r"(?ir)(?:\b(?:call|tel|phone|mob|mobile|cell|contact|whatsapp|dial|hotline|helpline)\b"
    r"|اتصل|اتصال|هاتف|رقم|جوال|موبايل|واتس|تواصل|تلفون|[☎📞📱📲])[^\d\n]{0,12}"
)
# These spare most of a text the slow patterns above. Few names hold a space, and X's short links hold no name.
_MAY_NAME = re.compile(r"(?<![^ ])(?!https?://t\.co/\w+(?: |$))[^ @＠/%=]*+[@＠/%=][^ ]*")
_MAY_SPELL_OUT = re.compile(r"\[(?:at|dot)\]|\((?:at|dot)\)|@ ?(?i:gmail|hotmail|yahoo|outlook|icloud)")
_MAY_NUMBER = re.compile(r"\d(?:\W{0,13}+\d){6}")
_DIGIT = regex.compile(r"(?![0-9])\d")
_LETTER_OR_DIGIT = regex.compile(r"\w")


def stable_mask(text: str) -> str:
    has_number = _MAY_NUMBER.search(text)
    if _MAY_SPELL_OUT.search(text):
        text = _mask_names(text)
    elif "@" in text or "/" in text or "＠" in text:
        text = _MAY_NAME.sub(lambda word: _mask_names(word[0]), text)
    return _mask_phones(text) if has_number else text


def _mask_names(text: str) -> str:
    return _NAMED.sub(lambda name: _LETTER_OR_DIGIT.sub("0", name[0]), text)


def _mask_phones(text: str) -> str:
    western = _DIGIT.sub(lambda digit: _western(digit[0]), text)
    rest, masked = _OTHER_DIGITS.sub(lambda match: "x" * len(match[0]), western), list(text)
    for number in _NUMBER.finditer(rest):
        if _is_phone(number):
            for at in range(*number.span()):
                masked[at] = "0" if rest[at].isdecimal() else text[at]
    return "".join(masked)


def _western(digit: str) -> str:
    return str(int(digit)) if digit.isdecimal() else "0"  # Python may know an older Unicode than `regex` does


def _is_phone(number: regex.Match[str]) -> bool:
    text, (start, end) = number.string, number.span()
    if number[0].startswith(("+", "00")) or _CALL.match(text, max(0, start - 30), start):
        return True
    counted = number[0].isdecimal() and number[0][0] != "0" and _COUNTED.match(text, end)
    return not (counted or _NOT_A_PHONE.fullmatch(number[0]) or _STREET.match(text, start))
