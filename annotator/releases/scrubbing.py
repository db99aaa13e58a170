"""Keeping people out of what a release holds besides post text: ids, titles, what members typed, and records."""

import hashlib
import re
from collections import Counter
from typing import Any

from annotator.posts.models import Mention
from annotator.posts.stable_masking import stable_mask
from annotator.projects.models import Project
from annotator.releases.member_names import MemberNames, fold, is_ordinary_word
from modelserver.text.masking import mask, mask_contacts, zeros

_DATE_STAMP = re.compile(r"(?<![\d+])((?:19|20)\d\d[01]\d[0-3]\d)(?!\d)")
# In an id, these are not phone numbers: a hash, a UUID, a padded counter, and more digits than any phone has.
_SERIAL = re.compile(r"\b[0-9a-f]{16,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<!\d)(?:000\d*|\d{16,})")
_TWEET_LINK = re.compile(r"(?i)(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/(?:#!/)?[\w/]+?/status(?:es)?/(\d+)\b")
_ANONYMOUS_TWEET = "https://x.com/i/status/"
_STAND_IN = "post-"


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

    def member_text(self, words: str, post_text: str = "") -> str:
        """Something that a member typed, such as a comment, with contacts and members' names masked.

        A name stays if the post has it too: Victoria may be both a member and a place.
        """
        if not words:
            return words
        return self._without_names(mask(words), self._names_in(post_text))

    def prose(self, text: str) -> str:
        """For guidelines and notes, in which a member called Mark must not erase the verb."""
        text = mask(text)
        masked = text
        for start, end in self._names.find(text):
            if not is_ordinary_word(text, start, end):
                masked = _mask_range(masked, start, end)
        return masked

    def title(self, name: str, places: set[str] | None = None) -> str:
        """A project's or event's name, which is often that of a file. `places` are names that stay."""
        return self._without_names(_mask_around_dates(name), places or set())

    def post_id(self, external_id: str, text: str) -> str:
        """The id as it is, or a stand-in where it holds an account, a phone number or a member's name."""
        if not self._is_personal(external_id) and not _gives_text_away(external_id, text):
            return external_id
        if external_id not in self._stand_ins:
            self._stand_ins[external_id] = self._unique(_stand_in(external_id, mask(text)))
        return self._stand_ins[external_id]

    def toponym(self, toponym: dict[str, Any] | None, post_text: str) -> dict[str, Any] | None:
        """Of all toponyms, only a pin has a name that a member typed."""
        if not toponym or not toponym["id"].startswith("pin:"):
            return toponym
        name = self.member_text(toponym["name"], post_text)
        address = {level: self.member_text(part, post_text) for level, part in toponym["address"].items()}
        return toponym | {"name": name, "address": address}

    def _event_titles(self) -> dict[str, str]:
        """By the event's own name. Two that are masked alike are still told apart."""
        titles: dict[str, str] = {}
        for event in self._project.events.order_by("pk"):
            mentions = Mention.objects.decided().filter(event=event, key__in=self._names_in(event.name))
            places = set(mentions.values_list("key", flat=True).distinct())
            title = self.title(event.name, places)
            unique = title
            number = 1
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
                masked = _mask_range(masked, start, end)
        return masked

    def _is_personal(self, external_id: str) -> bool:
        if external_id.isdecimal() or re.fullmatch(rf"{re.escape(_ANONYMOUS_TWEET)}[\d-]+", external_id):
            return False
        rest = _SERIAL.sub("#", external_id)
        # A `did:` identifies a Bluesky account.
        return "did:" in rest or self.title(rest) != rest

    def _unique(self, post_id: str) -> str:
        """Add a number to an id that has been used."""
        while True:
            self._used_ids[post_id] += 1
            if self._used_ids[post_id] == 1:
                return post_id
            post_id = f"{post_id}-{self._used_ids[post_id]}"


def _gives_text_away(external_id: str, text: str) -> bool:
    """Whether a contact that is masked in the release could be guessed from the id.

    A post that came with no id has a hash of its text, as `stable_mask` masks it, which hides less.
    """
    if not external_id.startswith("text-"):
        return False
    pairs = zip(mask_contacts(text), stable_mask(text), strict=True)
    return any(released == "0" and hashed != "0" for released, hashed in pairs)


def _stand_in(external_id: str, masked_text: str) -> str:
    """It is made from the text, since a phone number could be guessed from a hash of the id."""
    if link := _TWEET_LINK.match(external_id):
        return _ANONYMOUS_TWEET + link[1]
    return _STAND_IN + hashlib.sha256(masked_text.encode()).hexdigest()[:20]


def _mask_range(text: str, start: int, end: int) -> str:
    return text[:start] + zeros(text[start:end]) + text[end:]


def _mask_around_dates(name: str) -> str:
    """`floods_20180815` holds a date and not a phone number."""
    # The dates are the parts at odd positions.
    parts = _DATE_STAMP.split(name)
    parts[::2] = map(mask, parts[::2])
    return "".join(parts)
