"""Keeping people out of what a release holds besides post text: ids, titles, what members typed, and records."""

import hashlib
import re
from collections import Counter
from typing import Any

from annotator.posts.models import Mention
from annotator.posts.stable_masking import stable_mask
from annotator.projects.models import Project
from annotator.releases.names import MemberNames, fold, is_ordinary_word
from modelserver.text.masking import mask, mask_contacts, zeros

_DATE_STAMP = re.compile(r"(?<![\d+])((?:19|20)\d\d[01]\d[0-3]\d)(?!\d)")
# In an id these are no phone numbers: a hash, a UUID, a padded counter, and more digits than any phone has.
_SERIAL = re.compile(r"\b[0-9a-f]{16,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<!\d)(?:000\d*|\d{16,})")
_TWEET_LINK = re.compile(r"(?i)(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/(?:#!/)?[\w/]+?/status(?:es)?/(\d+)\b")
_ANONYMOUS_TWEET = "https://x.com/i/status/"
_STAND_IN = "post-"
# OpenStreetMap lists a shop's or clinic's contact details, often with no @ or + to know them by.
_CONTACT_TAG = re.compile(r"(?i)contact|phone|mobile|fax|e-?mail|twitter|facebook|instagram|whatsapp|telegram")
# Runs of digits that would be taken for phone numbers.
_FIGURE = re.compile(r"-?[1-9]\d{0,8}(?:\.\d+)?")
_CODES = "ids?|uuid|ref|(?:post)?code|house_number|wikidata|mgrs|lat|lon|boundingbox|population|date|licence|icon"
_CODE_TAG = re.compile(rf"(?i)(?:^|[:_])(?:{_CODES})(?:$|[:_])")


class Scrubber:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._names = MemberNames(project)
        self.event_titles = self._event_titles()
        self._stand_ins: dict[str, str] = {}
        # An earlier release may have been imported, so a stand-in may be some post's own id already.
        self._used_ids: Counter[str] = Counter()
        for prefix in (_STAND_IN, _ANONYMOUS_TWEET):
            posts = project.posts.filter(external_id__startswith=prefix)
            self._used_ids.update(posts.values_list("external_id", flat=True))

    def typed(self, words: str, post_text: str = "") -> str:
        """Masks members' names too, except where the post has the word: Victoria may be a member and a place."""
        if not words:
            return words
        return self._without_names(mask(words), self._names_in(post_text))

    def prose(self, text: str) -> str:
        """For guidelines and notes, in which a member called Mark must not erase the verb."""
        masked = text = mask(text)
        for start, end in self._names.find(text):
            if not is_ordinary_word(text, start, end):
                masked = _hidden(masked, start, end)
        return masked

    def title(self, name: str, places: set[str] | None = None) -> str:
        """A project's or event's name, which is often that of a file. `places` are names that stay."""
        return self._without_names(_mask_around_dates(name), places or set())

    def post_id(self, external_id: str, text: str) -> str:
        """The id as it is, or a stand-in where it holds an account, a phone number or a member's name."""
        if not self._is_personal(external_id) and not _gives_text_away(external_id, text):
            return external_id
        if external_id not in self._stand_ins:
            self._stand_ins[external_id] = self._unused(_stand_in(external_id, mask(text)))
        return self._stand_ins[external_id]

    def toponym(self, toponym: dict[str, Any] | None, post_text: str) -> dict[str, Any] | None:
        """Of all toponyms, only a pin has a name that a member typed."""
        if not toponym or not toponym["id"].startswith("pin:"):
            return toponym
        name = self.typed(toponym["name"], post_text)
        address = {level: self.typed(part, post_text) for level, part in toponym["address"].items()}
        return toponym | {"name": name, "address": address}

    def _event_titles(self) -> dict[str, str]:
        """By the event's own name. Two that are masked alike are still told apart."""
        titles: dict[str, str] = {}
        for event in self._project.events.order_by("pk"):
            mentions = Mention.objects.decided().filter(event=event, key__in=self._names_in(event.name))
            title = self.title(event.name, places=set(mentions.values_list("key", flat=True).distinct()))
            number, unique = 1, title
            while unique in titles.values():
                number += 1
                unique = f"{title} ({number})"
            titles[event.name] = unique
        return titles

    def _names_in(self, text: str) -> set[str]:
        return {fold(text[start:end]) for start, end in self._names.find(text)}

    def _without_names(self, text: str, allowed: set[str]) -> str:
        masked = text
        for start, end in self._names.find(text):
            if fold(text[start:end]) not in allowed:
                masked = _hidden(masked, start, end)
        return masked

    def _is_personal(self, external_id: str) -> bool:
        if external_id.isdecimal() or re.fullmatch(rf"{re.escape(_ANONYMOUS_TWEET)}[\d-]+", external_id):
            return False
        rest = _SERIAL.sub("#", external_id)
        return "did:" in rest or self.title(rest) != rest

    def _unused(self, post_id: str) -> str:
        while True:
            self._used_ids[post_id] += 1
            if self._used_ids[post_id] == 1:
                return post_id
            post_id = f"{post_id}-{self._used_ids[post_id]}"


def _gives_text_away(external_id: str, text: str) -> bool:
    """An id made from the text is a hash in which less was masked, so a contact hidden since could be guessed."""
    if not external_id.startswith("text-"):
        return False
    pairs = zip(mask_contacts(text), stable_mask(text), strict=True)
    return any(now == "0" and hashed != "0" for now, hashed in pairs)


def _stand_in(external_id: str, masked_text: str) -> str:
    """Not a hash of the id, from which a phone number could be guessed."""
    if link := _TWEET_LINK.match(external_id):
        return _ANONYMOUS_TWEET + link[1]
    return _STAND_IN + hashlib.sha256(masked_text.encode()).hexdigest()[:20]


def _hidden(text: str, start: int, end: int) -> str:
    return text[:start] + zeros(text[start:end]) + text[end:]


def _mask_around_dates(name: str) -> str:
    """`floods_20180815` holds a date and not a phone number."""
    parts = _DATE_STAMP.split(name)
    parts[::2] = map(mask, parts[::2])
    return "".join(parts)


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
