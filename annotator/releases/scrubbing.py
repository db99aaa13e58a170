"""Keeping people out of what a release holds besides post text: what members typed, and gazetteer records."""

import re
from typing import Any

import regex

from annotator.projects.models import Member, Project, Role
from modelserver.privacy import mask

_WORKER_ID = r"[0-9a-f]{24}"  # as Prolific makes them, also for people who never joined
_WORD_START = r"(?<=(?<![\p{L}\d])[وفبلك]{0,2})"  # in Arabic, perhaps after "and", "to" or the like
_NAME_PART = regex.compile(r"\p{L}{3,}")
_NAMES_NOBODY = regex.compile(rf"(?i).?|\d{{,4}}|user|{'|'.join(Role.values)}")
_DATE_STAMP = regex.compile(r"(?<![\d+])((?:19|20)\d\d[01]\d[0-3]\d)(?!\d)")
_WORD_CHARACTER = regex.compile(r"\w")
# OpenStreetMap lists a shop's or clinic's contact details, often with no @ or + to know them by.
_CONTACT_TAG = re.compile(r"(?i)contact|phone|mobile|fax|e-?mail|twitter|facebook|instagram|whatsapp|telegram")
# Runs of digits that would be taken for phone numbers.
_FIGURE = re.compile(r"-?[1-9]\d{0,8}(?:\.\d+)?")
_CODES = "ids?|uuid|ref|(?:post)?code|house_number|wikidata|mgrs|lat|lon|boundingbox|population|date"
_CODE_TAG = re.compile(rf"(?i)(?:^|[:_])(?:{_CODES})(?:$|[:_])")


class Scrubber:
    def __init__(self, project: Project) -> None:
        names = set()
        for name, kind, username in project.members.values_list("name", "kind", "user__username"):
            names |= {name, username or name}
            if kind == Member.Kind.TEAM:  # whom colleagues call by their first name
                names |= set(_NAME_PART.findall(name.partition("@")[0]))
        self._people = regex.compile(
            rf"(?i){_WORD_START}(?:\L<names>|{_WORKER_ID})(?![\p{{L}}\d])",
            names={name for name in names if not _NAMES_NOBODY.fullmatch(name)} or {"\0"},
        )

    def typed(self, words: str, post_text: str = "") -> str:
        """Masks members' names too, except where the post has the word: Victoria may be a member and a place."""

        def hide(match: regex.Match[str]) -> str:
            in_post = match[0].casefold() in {name.casefold() for name in self._people.findall(post_text)}
            return match[0] if in_post else _WORD_CHARACTER.sub("0", match[0])

        return words and self._people.sub(hide, mask(words))

    def toponym(self, toponym: dict[str, Any] | None, post_text: str) -> dict[str, Any] | None:
        """Of all toponyms, only a pin has a name that a member typed."""
        if not toponym or not toponym["id"].startswith("pin:"):
            return toponym
        name = self.typed(toponym["name"], post_text)
        address = {level: self.typed(part, post_text) for level, part in toponym["address"].items()}
        return toponym | {"name": name, "address": address}


def title(name: str) -> str:
    """A project's or event's name. In one, `floods_20180815` holds a date and not a phone number."""
    return "".join(part if index % 2 else mask(part) for index, part in enumerate(_DATE_STAMP.split(name)))


def without_contacts(value: Any, key: str = "") -> Any:
    """A toponym or a part of one, with contact details dropped or masked and its keys in order."""
    if isinstance(value, dict):
        return {tag: without_contacts(value[tag], tag) for tag in sorted(value) if not _CONTACT_TAG.search(tag)}
    if isinstance(value, list):
        return [without_contacts(each, key) for each in value]
    if not isinstance(value, str) or _CODE_TAG.search(key) or ("name" not in key and _FIGURE.fullmatch(value)):
        return value
    if key == "display_name":  # The place's own name, then its address with a postcode.
        name, comma, address = value.partition(",")
        return mask(name) + comma + address
    return mask(value)
