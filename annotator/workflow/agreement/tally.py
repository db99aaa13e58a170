"""From what each pair of people did on each item, to figures with intervals."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from modelserver.evaluation.agreement import ITEMS, Name, Sums
from modelserver.evaluation.bootstrap import BLOCKS, Draws, block_weights, interval, ratio

Pair = tuple[int, int]
Figures = dict[str, Any]


class Measure(NamedTuple):
    of: Callable[[Sums], Draws]
    undefined: str  # why, when it is
    pooled: bool = False  # taken once over all pairs' sums, rather than as a mean over pairs


class Summary:
    """Measures over some pairs. A mean is weighted by shared items, and leaves out pairs for which it is undefined."""

    def __init__(self, measures: Mapping[str, Measure], when_empty: str) -> None:
        self.measures, self.when_empty = measures, when_empty
        self.means, self.pooled = Sums(), Sums()
        self.blocks: set[int] = set()

    def add(self, pair: "PairSums") -> "Summary":
        self.blocks |= pair.blocks
        if any(measure.pooled for measure in self.measures.values()):
            self.pooled.add(pair.weighted)
        for name, measure in self.measures.items():
            if not measure.pooled:
                value = measure.of(pair.sums)
                undefined = np.isnan(value)
                self.means["sum", name] += np.where(undefined, 0, value * pair.sums[ITEMS])
                self.means["weight", name] += np.where(undefined, 0, pair.sums[ITEMS])
        return self

    def figures(self) -> Figures:
        values: Figures = {}
        intervals, undefined = {}, {}
        for name, measure in self.measures.items():
            mean = ratio(self.means["sum", name], self.means["weight", name])
            draws = measure.of(self.pooled) if measure.pooled else mean
            if np.isnan(draws[0]):
                values[name], undefined[name] = None, measure.undefined if self.blocks else self.when_empty
            else:
                values[name], intervals[name] = float(draws[0]), interval(draws, len(self.blocks))
        return {**values, "intervals": intervals, "undefined": undefined}


class PairSums:
    def __init__(self) -> None:
        self.sums = Sums()
        self.weighted = Sums()  # as Krippendorff's alpha wants them
        self.blocks: set[int] = set()

    def add(self, sums: Sums, answers: int, blocks: set[int]) -> None:
        self.sums.add(sums)
        self.weighted.add(sums, 1 / (answers - 1))
        self.blocks |= blocks


class Tally:
    """Counts by pair and by part (an event, or a type), packed into about 70 bytes for each two answers."""

    def __init__(self) -> None:
        self.shared: Counter[Pair] = Counter()
        self._columns: dict[Name, int] = {}
        self._blocks: set[int] = set()
        self._cells: dict[Pair, dict[tuple[Any, int], array[int]]] = defaultdict(dict)

    def add(self, pair: Pair, part: Any, unit: int, answers: int, counts: Mapping[Name, int]) -> None:
        """Items of one `unit` are resampled together. `answers` is how many the item has."""
        block = unit % BLOCKS
        self.shared[pair] += 1
        self._blocks.add(block)
        cells = self._cells[pair].setdefault((part, answers), array("I"))
        for name, count in counts.items():
            cells.extend((self._columns.setdefault(name, len(self._columns)) * BLOCKS + block, count))

    def by_pair(self) -> Iterator[tuple[Pair, PairSums, dict[Any, PairSums]]]:
        """Each pair's sums in every draw: in all, and in each part."""
        names, weights = list(self._columns), block_weights(self._blocks)
        for pair, groups in self._cells.items():
            whole = PairSums()
            parts: dict[Any, PairSums] = defaultdict(PairSums)
            for (part, answers), cells in groups.items():
                where, counts = np.asarray(cells).reshape(-1, 2).T
                table = np.bincount(where, counts, len(names) * BLOCKS).reshape(-1, BLOCKS)
                rows, blocks = np.flatnonzero(table.any(axis=1)), np.flatnonzero(table.any(axis=0))
                sums = Sums(zip((names[row] for row in rows), table[rows][:, blocks] @ weights[blocks], strict=True))
                for total in (whole, parts[part]):
                    total.add(sums, answers, set(blocks.tolist()))
            yield pair, whole, parts
