"""Which posts a version learned from, as its file lists them."""

import json
import zipfile
from array import array
from bisect import bisect_left
from collections.abc import Collection
from functools import lru_cache

from django.core.files.storage import default_storage

from annotator.learning.models import Version

POSTS = "posts.json"
MENTIONS = "mentions.json"
# A transformer continues from the one before it, and so holds what that one learned too.
EARLIER_POSTS = "earlier-posts.json"


def listed_posts(file: str) -> tuple[list[str], bool]:
    """Their external ids, and whether those of the version's predecessors are among them."""
    ids: list[str] = []
    with default_storage.open(file) as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        for name in (POSTS, EARLIER_POSTS):
            if name in names:
                ids += json.loads(archive.read(name))
        if MENTIONS in names:
            ids += [post for post, _ in json.loads(archive.read(MENTIONS))]
    return ids, EARLIER_POSTS in names


def inherited_posts(predecessor: Version | None) -> list[str] | None:
    """What to list as EARLIER_POSTS in a transformer that continues from this one. None if that is not known."""
    if predecessor is None or predecessor.origin:
        return []
    ids, has_earlier = listed_posts(predecessor.file)
    if predecessor.settings.get("continued_from") and not has_earlier:
        return None
    return sorted(set(ids))


def may_have_learned(version: Version, external_ids: Collection[str], decided_langs: Collection[str]) -> bool:
    """`decided_langs` are the languages of those posts that have ever been decided.

    They settle it for a version that has no full list: an older transformer, or one whose file is damaged.
    """
    try:
        hashes, has_earlier = _hashed_posts(version.file)
    except (OSError, zipfile.BadZipFile):
        return bool(decided_langs)
    if version.settings.get("continued_from") and not has_earlier and version.lang in decided_langs:
        return True
    for wanted in map(hash, external_ids):
        index = bisect_left(hashes, wanted)
        if index < len(hashes) and hashes[index] == wanted:
            return True
    return False


@lru_cache(maxsize=128)
def _hashed_posts(file: str) -> tuple["array[int]", bool]:
    """A large deletion asks about each file thousands of times. Hashes take a tenth of the ids' memory."""
    ids, has_earlier = listed_posts(file)
    return array("q", sorted(map(hash, ids))), has_earlier
