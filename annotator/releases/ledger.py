"""A few bytes for each post of a release, kept beside its files and never handed out.

Later releases read from it which split a text had, and what has changed. Deleting posts reads from
it which releases still hold them.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any
from zlib import crc32

import numpy as np
import orjson
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from annotator.releases.models import Release
from annotator.releases.splits import NONE, Numbers

ENTRY_DTYPE = np.dtype([("id", "<i8"), ("copy_key", "<i8"), ("split", "i1"), ("mentions", "<u4"), ("links", "<u4")])
Ledger = NDArray[Any]


def id_hash(external_id: str) -> int:
    return int.from_bytes(blake2b(external_id.encode(), digest_size=8).digest(), signed=True)


def ledger_entry(external_id: str, line: dict[str, Any], copy_key: int, split: int) -> tuple[int, ...]:
    """The post's mentions and links are kept as checksums, which is enough to see that they changed."""
    spans = []
    links = []
    for mention in line["location_mentions"]:
        spans.append((mention["start_offset"], mention["end_offset"], mention["type"]))
        links.append(mention["toponym"]["id"] if mention["toponym"] else mention["status"])
    return id_hash(external_id), copy_key, split, crc32(orjson.dumps(spans)), crc32(orjson.dumps(links))


def ledger_of(release: Release) -> Ledger:
    with default_storage.open(release.ledger_path) as file:
        return np.frombuffer(file.read(), ENTRY_DTYPE)


def holds_any(release: Release, external_ids: Iterable[str]) -> bool:
    hashes = [id_hash(external_id) for external_id in external_ids]
    return bool(np.isin(ledger_of(release)["id"], hashes).any())


def earlier_splits(copy_keys: Numbers, releases: Iterable[Release]) -> Numbers:
    """The split that each text had in these releases, or NONE."""
    splits = np.full(len(copy_keys), NONE, np.int8)
    for release in releases:
        found, entries = _look_up(ledger_of(release), "copy_key", copy_keys)
        splits[found] = entries["split"]
    return splits


def changes_since(release: Release, ledger: Ledger) -> dict[str, Any]:
    """Counts of posts. One whose mentions changed is not also counted for its links."""
    before = ledger_of(release)
    found, old = _look_up(before, "id", ledger["id"])
    new = ledger[found]
    relabelled = old["mentions"] != new["mentions"]
    return {
        "since": release.version,
        "added": len(ledger) - len(new),
        "removed": len(before) - len(new),
        "mentions_changed": int(relabelled.sum()),
        "links_changed": int((~relabelled & (old["links"] != new["links"])).sum()),
        "moved": int((old["split"] != new["split"]).sum()),
    }


def _look_up(ledger: Ledger, column: str, values: Numbers) -> tuple[NDArray[np.bool_], Ledger]:
    """Which of the values the column has, and an entry for each of those."""
    order = np.argsort(ledger[column])
    ordered = ledger[column][order]
    positions = np.searchsorted(ordered, values)
    found = positions < len(ordered)
    found[found] = ordered[positions[found]] == values[found]
    return found, ledger[order[positions[found]]]
