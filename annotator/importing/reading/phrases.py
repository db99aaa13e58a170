"""Finding a mention's words in its post, whatever their case and spacing."""

import bisect
import unicodedata
from collections import defaultdict, deque
from functools import cached_property

from annotator.importing.reading.offsets import from_utf16
from annotator.importing.reading.rows import quoted
from annotator.posts.stable_masking import stable_mask
from modelserver.text.masking import mask
from modelserver.text.tokens import tokenize

Offsets = tuple[int, int]
MAX_PHRASE = 500
MAX_PENALTY = 3


def _search_key(text: str) -> str:
    """In lower case and without white space, with one character for each that is left."""
    return "".join(character.casefold()[0] for character in text if not character.isspace())


class PostText:
    """A post's text, with searches cached, as a long post may have a thousand mentions."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._occurrences: dict[str, list[Offsets]] = {}

    @cached_property
    def masked(self) -> str:
        return mask(self.text)

    @cached_property
    def _stably_masked(self) -> str:
        return stable_mask(self.text)

    @cached_property
    def _letters(self) -> str:
        return _search_key(self.text)

    @cached_property
    def _letter_offsets(self) -> list[int]:
        return [index for index, character in enumerate(self.text) if not character.isspace()]

    @cached_property
    def _offsets_in_links(self) -> set[int]:
        offsets: set[int] = set()
        for start, end in tokenize(self.text):
            if self.text.startswith(("@", "http"), start):
                offsets.update(range(start, end))
        return offsets

    def quote(self, start: int, end: int) -> str:
        return quoted(self.masked[start:end])

    def has_words_at(self, start: int, end: int, words: str) -> bool:
        """A release gives a mention's words as they were masked."""
        if self.text[start:end] == words:
            return True
        return "0" in words and words in (self.masked[start:end], self._stably_masked[start:end])

    def occurrences(self, words: str) -> list[Offsets]:
        key = _search_key(words)
        if key not in self._occurrences:
            self._occurrences[key] = self._search(key) if 0 < len(key) <= MAX_PHRASE else []
        return self._occurrences[key]

    def _search(self, key: str) -> list[Offsets]:
        occurrences = []
        for form in {key, unicodedata.normalize("NFC", key), unicodedata.normalize("NFD", key)}:
            index = self._letters.find(form)
            while index >= 0:
                after = index + len(form)
                occurrences.append((self._letter_offsets[index], self._letter_offsets[after - 1] + 1))
                index = self._letters.find(form, after)
        return sorted(occurrences)

    def nearest(self, words: str, offset: int) -> Offsets | None:
        exact = words.strip()
        start = from_utf16(self.text, offset)
        if exact and self.text.startswith(exact, start):
            return start, start + len(exact)
        occurrences = self.occurrences(words)
        after = bisect.bisect_left(occurrences, (offset, 0))
        neighbours = occurrences[max(after - 1, 0) : after + 1]
        return min(neighbours, key=lambda occurrence: abs(occurrence[0] - offset), default=None)

    def penalty(self, start: int, end: int) -> int:
        """0 for a whole word, 1 inside a word, and 2 or 3 inside a link or handle."""
        in_word = self.text[start - 1 : start].isalnum() or self.text[end : end + 1].isalnum()
        return 2 * (start in self._offsets_in_links) + in_word


class PhrasePlacer:
    """Chooses an occurrence for each of one annotator's phrases, which come without offsets."""

    def __init__(self, post: PostText) -> None:
        self.post = post
        self.taken = bytearray(len(post.text))
        # Each phrase's occurrences in order, by their penalty and exact spelling (None for any
        # spelling).
        self.queues: dict[str, dict[tuple[int, str | None], deque[Offsets]]] = {}

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def best(self, words: str) -> Offsets | None:
        """The first free occurrence with the least penalty. If none is free, one that is taken."""
        occurrences = self.post.occurrences(words)
        queues = self._queues(words, occurrences)
        for penalty in range(MAX_PENALTY + 1):
            for spelling in (words.strip(), None):
                queue = queues[penalty, spelling]
                while queue:
                    start, end = queue.popleft()
                    if self.taken.find(1, start, end) < 0:
                        return start, end
        return occurrences[0] if occurrences else None

    def _queues(self, words: str, occurrences: list[Offsets]) -> dict[tuple[int, str | None], deque[Offsets]]:
        key = _search_key(words)
        if key not in self.queues:
            queues = self.queues[key] = defaultdict(deque)
            for start, end in occurrences:
                penalty = self.post.penalty(start, end)
                queues[penalty, self.post.text[start:end]].append((start, end))
                queues[penalty, None].append((start, end))
        return self.queues[key]
