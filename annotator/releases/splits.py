"""Which split each post goes to. In every scheme, posts with one `copy_key` never lie in two splits.

The arguments and results have an item for each post. A "group" is the posts that share a key.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

TRAIN, DEV, TEST = range(3)
NONE = -1
UNDATED = np.iinfo(np.int64).max
Numbers = NDArray[np.integer]
# Multiplying by this shuffles keys the same way every time (Fibonacci hashing).
_SHUFFLE_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def at_random(copy_keys: Numbers, control: NDArray[np.bool_], earlier: Numbers, shares: Sequence[int]) -> Numbers:
    """Posts keep their `earlier` split. The others fill test, dev and train in turn, control posts first."""
    keys, first_post, group_of_post, sizes = np.unique(
        copy_keys, return_index=True, return_inverse=True, return_counts=True
    )
    group_splits = earlier[first_post]
    shuffled_keys = keys.astype(np.uint64) * _SHUFFLE_FACTOR
    has_no_control = _group_minimum((~control).astype(np.int8), group_of_post)
    # `lexsort` sorts by its last column first.
    order = np.lexsort((shuffled_keys, has_no_control))

    for split in (TEST, DEV):
        room = len(copy_keys) * shares[split] / 100 - sizes[group_splits == split].sum()
        unassigned = order[group_splits[order] == NONE]
        for group, size in zip(unassigned, sizes[unassigned].tolist(), strict=True):
            # A group is taken if it brings the split nearer to its share, even by overshooting.
            if size < 2 * room:
                group_splits[group] = split
                room -= size
    wanted = [split for split in (TRAIN, DEV, TEST) if shares[split]]
    group_splits[group_splits == NONE] = wanted[0]
    return group_splits[group_of_post]


def by_time(copy_keys: Numbers, times: Numbers, shares: Sequence[int]) -> Numbers:
    """Oldest to train and newest to test. A text dates from its first copy, and gets no split if undated."""
    _, group_of_post, sizes = np.unique(copy_keys, return_inverse=True, return_counts=True)
    dates = _group_minimum(times, group_of_post)
    dated_count = np.count_nonzero(dates != UNDATED)
    oldest_first = np.argsort(dates, kind="stable")[:dated_count]

    # With the posts in that order, a group goes to the split in which its middle post falls.
    ordered_sizes = sizes[oldest_first]
    middles = np.cumsum(ordered_sizes) - ordered_sizes / 2
    split_ends = np.cumsum(shares) * ordered_sizes.sum() / 100
    group_splits = np.full(len(sizes), NONE, np.int8)
    group_splits[oldest_first] = np.searchsorted(split_ends, middles)
    return group_splits[group_of_post]


def share_out_events(sizes: Mapping[str, int], shares: Sequence[int]) -> dict[str, int]:
    """The split of each event. Largest first, each goes to the split that lacks the most posts."""
    wanted = [split for split in (TRAIN, TEST, DEV) if shares[split]][: len(sizes)]
    total = sum(sizes.values())
    lacking = {split: total * shares[split] / 100 for split in wanted}
    chosen: dict[str, int] = {}
    for event in sorted(sizes, key=lambda name: (-sizes[name], name)):
        empty = [split for split in wanted if split not in chosen.values()]
        events_left = len(sizes) - len(chosen)
        # The last events are kept for the splits that would otherwise stay empty.
        candidates = empty if len(empty) == events_left else wanted
        split = max(candidates, key=lambda split: lacking[split])
        chosen[event] = split
        lacking[split] -= sizes[event]
    return chosen


def by_event(copy_keys: Numbers, event_splits: Numbers) -> Numbers:
    """Each post goes with its event, except that one whose text is also in an earlier split gets none."""
    _, group_of_post = np.unique(copy_keys, return_inverse=True)
    earliest_split = _group_minimum(event_splits, group_of_post)[group_of_post]
    return np.where(event_splits == earliest_split, event_splits, NONE)


def _group_minimum(values: Numbers, group_of_post: Numbers) -> Numbers:
    group_count = group_of_post.max(initial=-1) + 1
    minimum = np.full(group_count, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(minimum, group_of_post, values)
    return minimum
