"""From what each pair of people did on each item, to figures with intervals.

A `Tally` takes each item's counts. It gives each pair's `PairSums`, and a `Summary` turns those into figures.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from modelserver.evaluation.agreement import ITEMS, CountKey, Sums
from modelserver.evaluation.bootstrap import BLOCKS, Draws, block_weights, interval, ratio

Pair = tuple[int, int]  # two members' ids
Figures = dict[str, Any]


class Measure(NamedTuple):
    compute: Callable[[Sums], Draws]
    why_undefined: str
    pooled: bool = False  # taken once over all pairs' sums, rather than as a mean over pairs


class PairSums:
    """One pair's counts, summed over some of the items that they share."""

    def __init__(self) -> None:
        self.sums = Sums()
        self.weighted = Sums()  # an item of m answers weighs 1 / (m - 1), as in Krippendorff's alpha
        self.blocks: set[int] = set()

    def add(self, sums: Sums, answers: int, blocks: set[int]) -> None:
        self.sums.add(sums)
        self.weighted.add(sums, 1 / (answers - 1))
        self.blocks |= blocks


class Tally:
    """Counts by pair and by part (an event, or a type), packed into about 70 bytes for each two answers."""

    def __init__(self) -> None:
        self.shared_items: Counter[Pair] = Counter()
        self._blocks: set[int] = set()
        # The counts make a table with a row for each key and a column for each block. For each
        # pair, part and number of answers, an array lists a cell's number and a count, in turns.
        self._row_of_key: dict[CountKey, int] = {}
        self._cells: dict[Pair, dict[tuple[Any, int], array[int]]] = defaultdict(dict)

    def add(self, pair: Pair, part: Any, unit: int, answers: int, counts: Mapping[CountKey, int]) -> None:
        """Items of one `unit` are resampled together. `answers` is how many the item has."""
        block = unit % BLOCKS
        self.shared_items[pair] += 1
        self._blocks.add(block)
        cells = self._cells[pair].setdefault((part, answers), array("I"))
        for key, count in counts.items():
            row = self._row_of_key.setdefault(key, len(self._row_of_key))
            cells.extend((row * BLOCKS + block, count))

    def by_pair(self) -> Iterator[tuple[Pair, PairSums, dict[Any, PairSums]]]:
        """Each pair, its sums over all its items, and its sums in each part."""
        keys = list(self._row_of_key)
        weights = block_weights(self._blocks)
        for pair, groups in self._cells.items():
            overall = PairSums()
            by_part: dict[Any, PairSums] = defaultdict(PairSums)
            for (part, answers), cells in groups.items():
                cell_numbers, counts = np.asarray(cells).reshape(-1, 2).T
                table = np.bincount(cell_numbers, counts, len(keys) * BLOCKS).reshape(-1, BLOCKS)
                # Most of a pair's table is empty, so only the rest is multiplied.
                rows = np.flatnonzero(table.any(axis=1))
                blocks = np.flatnonzero(table.any(axis=0))
                draws = table[rows][:, blocks] @ weights[blocks]
                sums = Sums(zip((keys[row] for row in rows), draws, strict=True))
                used_blocks = set(blocks.tolist())
                overall.add(sums, answers, used_blocks)
                by_part[part].add(sums, answers, used_blocks)
            yield pair, overall, by_part


class Summary:
    """Measures over some pairs. A mean is weighted by shared items, and leaves out pairs for which it is undefined."""

    def __init__(self, measures: Mapping[str, Measure], why_empty: str) -> None:
        self.measures = measures
        self.why_empty = why_empty
        self.means = Sums()  # for each measure, the weighted sum of its values and the sum of the weights
        self.pooled = Sums()
        self.blocks: set[int] = set()

    def add(self, pair: PairSums) -> None:
        self.blocks |= pair.blocks
        if any(measure.pooled for measure in self.measures.values()):
            self.pooled.add(pair.weighted)
        for name, measure in self.measures.items():
            if not measure.pooled:
                value = measure.compute(pair.sums)
                undefined = np.isnan(value)
                self.means["sum", name] += np.where(undefined, 0, value * pair.sums[ITEMS])
                self.means["weight", name] += np.where(undefined, 0, pair.sums[ITEMS])

    def figures(self) -> Figures:
        values: Figures = {}
        intervals = {}
        undefined = {}
        for name, measure in self.measures.items():
            if measure.pooled:
                draws = measure.compute(self.pooled)
            else:
                draws = ratio(self.means["sum", name], self.means["weight", name])
            if np.isnan(draws[0]):
                values[name] = None
                undefined[name] = measure.why_undefined if self.blocks else self.why_empty
            else:
                values[name] = float(draws[0])
                intervals[name] = interval(draws, len(self.blocks))
        return {**values, "intervals": intervals, "undefined": undefined}
