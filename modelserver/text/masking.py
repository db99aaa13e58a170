"""Masks handles, e-mail addresses, links' paths and phone numbers. When in doubt, it masks.

Only letters and digits change, each to a zero, so offsets stay the same. In the patterns, the
group `private` is the part to mask.
"""

import re

import regex

from modelserver.text.phones import mask_phones

_FLAGS = regex.VERBOSE | regex.V1
# Arabic is often typed with no space before a Latin word, so a name is in one script or the other.
_LATIN = r"[[\w]--[\p{scx=Arabic}&&\P{N}]--[\u200c\u200d\ufe0f]]"
_ARABIC = r"[\p{scx=Arabic}&&\w]"
_AT = r"(?:[@＠﹫]|&\#0?64;)"

# A link's path may name an account, so it is masked. Only these sites' paths are known to be mere codes.
_SHORT_LINK = r"""
    (?i: t\.co | t\.cn | bit\.ly | ow\.ly | buff\.ly | goo\.gl | dlvr\.it | ift\.tt | is\.gd | trib\.al
       | tinyurl\.com | youtu\.be | pic\.twitter\.com | pic\.x\.com )
    / [A-Za-z0-9]++
"""
# Without `https://`, only the top-level domain tells a link from `Ft.Myers/Naples`.
_TOP_LEVEL_DOMAIN = r"""
    (?: [a-z]{2} | (?i: com|org|net|gov|edu|int|info|biz|me|app|dev|bio|blog|chat|club|link|live|news
                      | online|page|site|social|space|world|xyz ) )
"""
# Chinese and Japanese go on after a link without a space.
_PATH = r"""[^\s<>"“”\p{Han}\p{Hiragana}\p{Katakana}，。]++"""
_LINK = regex.compile(
    rf"""
    (?<![A-Za-z0-9\-])
    (?: (?: (?i:https?://)? {_SHORT_LINK} )
      | (?i:https?://|www\.) [\w.\-:@]{{1,100}}+ (?=[/?\#])
      | (?i:at://)
      | (?:[A-Za-z0-9\-]++\.){{1,4}} {_TOP_LEVEL_DOMAIN} (?::\d++)? (?=/|\?\w++=) )
    (?: (?:(?<=//)|(?=[/?\#])) (?P<private>{_PATH}) )?
    """,
    _FLAGS,
)
_PERSONAL_SITE = regex.compile(
    r"""(?i) (?<![\w\-]) (?!www\.) (?P<private>[\w\-]++)
    \.(?: (?:tumblr|blogspot|wordpress|substack|medium)\.com | bsky\.social | github\.io )""",
    _FLAGS,
)

# People disguise an address as `name [at] site (dot) org`.
_BRACKETED = r"\ ?[\[({{<]\ ?(?i:{})\ ?[\])}}>]\ ?"
_DOT = rf"(?: \. | {_BRACKETED.format(r'dot|[.]')} | \ (?i:dot)\  )"
_PROVIDER = r"(?i:gmail|hotmail|yahoo|outlook|icloud|protonmail)"
_DOMAIN_LABEL = r"[\w\-]++"
_EMAIL = regex.compile(
    rf"""
    (?<![{_LATIN}.+\-]) (?!(?i:RT|MT|via|cc)\ )
    [{_LATIN}.+\-]++ (?:'[{_LATIN}.\-]++)?
    (?: \p{{Cf}}*+ (?: {_AT} | %40 | {_BRACKETED.format("at|@")} ) \p{{Cf}}*+
        (?:{_DOMAIN_LABEL}{_DOT}){{1,8}} [A-Za-z]{{2,}}
      # A stray space is allowed, if the domain does not look like a Bluesky handle.
      | \ ?{_AT}\ ? (?:{_DOMAIN_LABEL}\.){{1,3}} (?:(?i:com|org|net|edu|gov|int|info)|[a-z]{{2}}) (?!\.?\w)
      | \ (?i:at)\  {_DOMAIN_LABEL} (?!\.) (?:{_DOT}{_DOMAIN_LABEL}){{1,4}}
      | (?:\ ?{_AT}\ ?|\ (?i:at)\ ) {_PROVIDER} \ ?[.,]\ ? (?i:com)
      | {_AT} {_PROVIDER} \b )
    | (?<![{_ARABIC}.]) [{_ARABIC}.]++ @ {_ARABIC}++ \. {_ARABIC}++
    """,
    _FLAGS,
)
_HANDLE = regex.compile(
    rf"""
    (?=[@＠﹫&u])
    # Right-to-left keyboards put unseen marks after the sign, and Mastodon puts a tag there.
    (?: {_AT} (?: \p{{Cf}} | <span\b[^<>@]{{0,80}}> )*+ | {_AT}\ (?=[A-Za-z0-9]++_) | (?<![\w/])u/ )
    (?P<private>
        # It may go on with a domain, but `@user.Houston` is a sentence typed without its space.
        {_LATIN}++ (?:@[A-Za-z0-9\-]++)? (?: (?:-[a-z0-9]++)*+ (?:\.[a-z0-9_][a-z0-9_\-]*+)++ )?
      | {_ARABIC} [{_ARABIC}_0-9]*+ )
    """,
    _FLAGS,
)

# These quick tests spare most texts the slow patterns above.
_PLAIN_SHORT_LINK = re.compile(r"https?://t\.co/\w++(?![^ ])")
_WORD_WITH_PATH = re.compile(r"(?<![^ ])[^ /?]*+[/?][^ ]*")
_MAY_HAVE_SITE = re.compile(r"\.(?i:tumblr|blogspot|wordpress|substack|medium|bsky|github)")
_AT_IN_AN_EMAIL = re.compile(
    r"@(?: ?[\])}>]|(?<=[^ .(\"]@)| [\w\-]++ ?[.,]|[\w\-]++\.\w|(?i:g|hot|proton)?(?i:mail|yahoo|outlook|icloud))"
)
_AT_IN_WORDS = re.compile(r"at(?: ?[\])}>]| [\w\-]++ ?(?:dot |[\[({<]|[.,] ?com))")
_WORD_CHARACTER = regex.compile(r"\w")


def mask(text: str) -> str:
    # Most posts have no link but t.co's, which needs no masking.
    without_short_links = _PLAIN_SHORT_LINK.sub("", text) if "/" in text else text
    if "/" in without_short_links or "=" in without_short_links:
        text = _WORD_WITH_PATH.sub(_mask_links, text)
    if _MAY_HAVE_SITE.search(text):
        text = _PERSONAL_SITE.sub(_mask_private_part, text)
    return mask_contacts(text)


def mask_contacts(text: str) -> str:
    """Leaves links whole, for a text that has to cite one, such as a licence."""
    # Besides @ itself, the sign may be full-width, small, URL-encoded or an HTML entity.
    has_other_at = "＠" in text or "﹫" in text or "%40" in text or "64;" in text
    if has_other_at or _AT_IN_AN_EMAIL.search(text) or _AT_IN_WORDS.search(text.lower()):
        text = _EMAIL.sub(lambda address: zeros(address[0]), text)
    if has_other_at or "@" in text or "u/" in text:
        text = _HANDLE.sub(_mask_private_part, text)
    return mask_phones(text)


def zeros(text: str) -> str:
    return _WORD_CHARACTER.sub("0", text)


def _mask_links(word: re.Match[str]) -> str:
    return _LINK.sub(_mask_private_part, word[0])


def _mask_private_part(match: regex.Match[str]) -> str:
    if not match["private"]:
        return match[0]
    start, end = match.span("private")
    before = match.string[match.start() : start]
    after = match.string[end : match.end()]
    return before + zeros(match["private"]) + after
