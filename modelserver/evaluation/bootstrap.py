"""Percentile bootstrap intervals for measures that are functions of sums.

Units (posts, say) are put into a fixed number of blocks, and it is the blocks that are resampled, so a million
units cost no more to resample than a few hundred (Chamandy et al. 2012, "Estimating Uncertainty for Massive Data
Streams"). With a unit to a block it is the ordinary bootstrap.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

# A sum or a measure: first in the data as it is, then in each resample. NaN where it is undefined.
Draws = NDArray[np.float64]

BLOCKS = 251  # a prime, so that events whose posts alternate still spread over every block
RESAMPLES = 500
FEWEST_BLOCKS = 5  # with fewer, resamples hardly differ and the interval would be falsely narrow


def block_weights(used: Collection[int]) -> NDArray[np.float64]:
    """How often each block (row) counts in each draw (column). Seeded, so the same data gives the same interval."""
    weights = np.zeros((BLOCKS, 1 + RESAMPLES))
    weights[:, 0] = 1
    size = len(used)
    if size:
        resamples = np.random.default_rng(0).multinomial(size, [1 / size] * size, RESAMPLES)
        weights[sorted(used), 1:] = resamples.T
    return weights


def interval(draws: Draws, blocks: int) -> list[float] | None:
    """The middle 95% of the resamples in which the measure is defined."""
    resampled = draws[1:]
    defined = resampled[~np.isnan(resampled)]
    if blocks < FEWEST_BLOCKS or len(defined) < RESAMPLES / 2:
        return None
    return [float(end) for end in np.percentile(defined, [2.5, 97.5])]


def ratio(numerator: Draws, denominator: Draws) -> Draws:
    """NaN where the denominator is zero, give or take rounding."""
    undefined = np.full(1 + RESAMPLES, np.nan)
    return np.divide(numerator, denominator, out=undefined, where=denominator > 1e-9)
