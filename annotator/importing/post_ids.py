"""Ids for posts that come without one, and telling whether two texts are the same post."""

import hashlib
import zlib

from annotator.posts.stable_masking import stable_mask
from modelserver.text.masking import mask


def id_from_text(text: str) -> str:
    """The text is masked first, because its hash would let a masked number be guessed."""
    return _hashed(stable_mask(text))


def id_in_event(text_id: str, event: str) -> str:
    """For a text whose own id is taken by a post of another event."""
    return _hashed(f"{text_id} {event}")


def _hashed(value: str) -> str:
    return "text-" + hashlib.sha256(value.encode()).hexdigest()[:20]


def fits_checksum(text: str, checksum: str) -> bool:
    """An ids-only release has the checksum of the text as it was masked when the release was made."""
    return any(checksum == f"{zlib.crc32(hide(text).encode()):08x}" for hide in (mask, stable_mask))


def look_alike(one: str, other: str) -> bool:
    """Whether the texts differ only in what is masked."""
    return one == other or stable_mask(one) == stable_mask(other) or mask(one) == mask(other)
