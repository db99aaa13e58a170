"""Masks handles, e-mail addresses and phone numbers with text of the same length, so that offsets hold."""

import regex

from modelserver.tokens import LINK

_EMAIL = r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]+@[\p{Latin}0-9-]+(?:\.[\p{Latin}0-9-]+)*\.[A-Za-z]{2,}"
# Bluesky and Mastodon handles go on with a domain; `@user.Houston` is a sentence typed without its space.
_HANDLE = r"[@＠][A-Za-z0-9_]+(?:@[A-Za-z0-9-]+)?(?:(?:-[a-z0-9]+)*(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b)?"
_NUMBER = r"(?<!\d[.,]?|[$€£])(?:\+ ?)?\(?\d(?:[ .\-–/\u00a0]?\(?\d|\)[ .\-]?\d| - \d){6,}"
_SITES = r"(?:twitter|x|instagram|facebook|fb|snapchat|paypal|venmo|threads)\.(?:com|me|net)|t\.me|wa\.me|bsky\.app"
# A path on a social site starts with the account, unless it is one of the site's own folders.
_PROFILE = (
    rf"(?<![\w-])(?<!pic\.)(?i:{_SITES})/(?:\#!/|profile/|add/|u/)?"
    r"(?!(?:i|p|hashtag|search|intent|reel|watch)[/?])\K[\w.:%+-]*\w"
)
_NAMED = regex.compile(rf"{_EMAIL}|{_HANDLE}|{_PROFILE}|(?<=[?&](?:screen_name|via|phone)=|%40)[\w.+%-]+")
_NUMBERS = regex.compile(rf"(?P<link>{LINK}|\b[a-z0-9-]+\.[a-z]{{2,}}/\S+)|{_NUMBER}")
_MAY_NAME = regex.compile(r"[@＠/]")
_MAY_NUMBER = regex.compile(r"\d(?:\D{0,3}\d){6}")
_NOT_A_PHONE = regex.compile(
    r"""(?: \d{1,2}([./-])\d{1,2}\1(?:19|20|14)?\d\d | (?:19|20|14)\d\d([./-])\d{1,2}\2\d{1,2} )
        (?: [ -]+ \d{1,2} (?:\.\d\d)? )?            # a date, perhaps with the hour
    | (?:19|20)\d\d (?: [ /–-]+ (?:19|20)\d\d )+    # years
    | [1-9]\d{0,2} (?:\.\d{3})+ | [1-9]\d{0,2} (?:[ \u00a0]\d{3})* [ \u00a0]000 | [1-9]\d{0,3} 0{5,}    # an amount
    | \d{1,3}\.\d{3,} (?: [ -]+ \d{1,3}\.\d{3,} )?  # coordinates
    | \d{1,3}000 [ –-]+ \d{1,3}000                  # a range
    """,
    regex.VERBOSE,
)
_LETTER_OR_DIGIT = regex.compile(r"\w")


def mask(text: str) -> str:
    if _MAY_NAME.search(text):
        text = _NAMED.sub(lambda match: _LETTER_OR_DIGIT.sub("0", match[0]), text)
    if _MAY_NUMBER.search(text):
        text = _NUMBERS.sub(_mask_phone, text)
    return text


def _mask_phone(match: regex.Match[str]) -> str:
    western = "".join(str(int(char)) if char.isdecimal() else char for char in match[0])
    if match["link"] or _NOT_A_PHONE.fullmatch(western):
        return match[0]
    return _LETTER_OR_DIGIT.sub("0", match[0])
