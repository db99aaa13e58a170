"""Finding where a mention's words stand in its post, whatever their case and spacing."""

import bisect
import unicodedata
from collections import defaultdict, deque
from functools import cached_property

from annotator.importing.reading.offsets import from_utf16
from annotator.importing.reading.rows import quoted
from annotator.posts.stable_masking import stable_mask
from modelserver.text.masking import mask
from modelserver.text.tokens import tokenize

Place = tuple[int, int]
MAX_PHRASE = 500


def _squeezed(text: str) -> str:
    """In lower case and without white space, with one character for each that is left."""
    return "".join(character.casefold()[0] for character in text if not character.isspace())


class PostText:
    """Works each thing out once, as a long post may have a thousand mentions."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._places: dict[str, list[Place]] = {}

    @cached_property
    def masked(self) -> str:
        return mask(self.text)

    @cached_property
    def _stably_masked(self) -> str:
        return stable_mask(self.text)

    @cached_property
    def _letters(self) -> str:
        return _squeezed(self.text)

    @cached_property
    def _letter_offsets(self) -> list[int]:
        return [at for at, character in enumerate(self.text) if not character.isspace()]

    @cached_property
    def _in_link(self) -> set[int]:
        offsets: set[int] = set()
        for start, end in tokenize(self.text):
            if self.text.startswith(("@", "http"), start):
                offsets.update(range(start, end))
        return offsets

    def shown(self, start: int, end: int) -> str:
        return quoted(self.masked[start:end])

    def says(self, start: int, end: int, words: str) -> bool:
        """A release gives a mention's words as they were masked."""
        if self.text[start:end] == words:
            return True
        return "0" in words and words in (self.masked[start:end], self._stably_masked[start:end])

    def places(self, words: str) -> list[Place]:
        key = _squeezed(words)
        if key not in self._places:
            self._places[key] = self._search(key) if 0 < len(key) <= MAX_PHRASE else []
        return self._places[key]

    def _search(self, key: str) -> list[Place]:
        places = []
        for form in {key, unicodedata.normalize("NFC", key), unicodedata.normalize("NFD", key)}:
            at = self._letters.find(form)
            while at >= 0:
                after = at + len(form)
                places.append((self._letter_offsets[at], self._letter_offsets[after - 1] + 1))
                at = self._letters.find(form, after)
        return sorted(places)

    def nearest(self, words: str, offset: int) -> Place | None:
        exact = words.strip()
        start = from_utf16(self.text, offset)
        if exact and self.text.startswith(exact, start):
            return start, start + len(exact)
        places = self.places(words)
        after = bisect.bisect_left(places, (offset, 0))
        neighbours = places[max(after - 1, 0) : after + 1]
        return min(neighbours, key=lambda place: abs(place[0] - offset), default=None)

    def drawback(self, start: int, end: int) -> int:
        """0 for a whole word, 1 inside a word, and 2 or 3 inside a link or handle."""
        in_word = self.text[start - 1 : start].isalnum() or self.text[end : end + 1].isalnum()
        return 2 * (start in self._in_link) + in_word


class FreePlaces:
    """Gives one annotator's phrases, which have no offsets, a place each."""

    def __init__(self, post: PostText) -> None:
        self.post = post
        self.taken = bytearray(len(post.text))
        # For each phrase, its places in order: by their drawback, and by their exact spelling or None for any.
        self.queues: dict[str, dict[tuple[int, str | None], deque[Place]]] = {}

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def best(self, words: str) -> Place | None:
        """The first free place with the least drawback. If none is free, one that is taken."""
        places = self.post.places(words)
        queues = self._queues(words, places)
        for drawback in range(4):
            for spelling in (words.strip(), None):
                queue = queues[drawback, spelling]
                while queue:
                    start, end = queue.popleft()
                    if self.taken.find(1, start, end) < 0:
                        return start, end
        return places[0] if places else None

    def _queues(self, words: str, places: list[Place]) -> dict[tuple[int, str | None], deque[Place]]:
        key = _squeezed(words)
        if key not in self.queues:
            queues = self.queues[key] = defaultdict(deque)
            for start, end in places:
                drawback = self.post.drawback(start, end)
                queues[drawback, self.post.text[start:end]].append((start, end))
                queues[drawback, None].append((start, end))
        return self.queues[key]
