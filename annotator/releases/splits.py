"""Which split each post goes to. In every scheme, posts with one `copy_key` never lie in two splits."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

TRAIN, DEV, TEST = range(3)
NONE = -1
UNDATED = np.iinfo(np.int64).max
Numbers = NDArray[np.integer]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it shuffles keys, the same way every time


def at_random(copy_keys: Numbers, control: NDArray[np.bool_], earlier: Numbers, shares: Sequence[int]) -> Numbers:
    """Posts keep their `earlier` split. The others fill test, dev and train in turn, control posts first."""
    keys, first, group, sizes = np.unique(copy_keys, return_index=True, return_inverse=True, return_counts=True)
    splits = earlier[first]
    order = np.lexsort((keys.astype(np.uint64) * _GOLDEN, _least((~control).astype(np.int8), group)))
    for split in (TEST, DEV):
        room = len(copy_keys) * shares[split] / 100 - sizes[splits == split].sum()
        waiting = order[splits[order] == NONE]
        for index, size in zip(waiting, sizes[waiting].tolist(), strict=True):
            if size < 2 * room:  # It brings the split nearer to its share.
                splits[index] = split
                room -= size
    splits[splits == NONE] = next(split for split in (TRAIN, DEV, TEST) if shares[split])
    return splits[group]


def by_time(copy_keys: Numbers, times: Numbers, shares: Sequence[int]) -> Numbers:
    """Oldest to train and newest to test, a text dating from its first copy. One with no date gets no split."""
    _, group, sizes = np.unique(copy_keys, return_inverse=True, return_counts=True)
    dates = _least(times, group)
    order = np.argsort(dates, kind="stable")[: np.count_nonzero(dates != UNDATED)]
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    splits = np.full(len(sizes), NONE, np.int8)
    splits[order] = np.searchsorted(np.cumsum(shares) * sizes[order].sum() / 100, middles)
    return splits[group]


def share_out_events(sizes: Mapping[str, int], shares: Sequence[int]) -> dict[str, int]:
    """Largest first, each event goes to the split that lacks most, so long as enough are left for the empty ones."""
    wanted = [split for split in (TRAIN, TEST, DEV) if shares[split]][: len(sizes)]
    lacking = {split: sum(sizes.values()) * shares[split] / 100 for split in wanted}
    chosen: dict[str, int] = {}
    for event in sorted(sizes, key=lambda name: (-sizes[name], name)):
        empty = [split for split in wanted if split not in chosen.values()]
        chosen[event] = max(empty if len(empty) == len(sizes) - len(chosen) else wanted, key=lacking.__getitem__)
        lacking[chosen[event]] -= sizes[event]
    return chosen


def by_event(copy_keys: Numbers, of_event: Numbers) -> Numbers:
    """Each post goes with its event, except that one whose text is also in an earlier split gets none."""
    _, group = np.unique(copy_keys, return_inverse=True)
    return np.where(of_event == _least(of_event, group)[group], of_event, NONE)


def _least(values: Numbers, group: Numbers) -> Numbers:
    least = np.full(group.max(initial=-1) + 1, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(least, group, values)
    return least
