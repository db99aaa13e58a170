import numpy as np
import pytest

from modelserver.evaluation.bootstrap import BLOCKS, block_weights, interval, ratio


@pytest.mark.parametrize("size", [100, 20_000])
def test_the_interval_of_a_mean_is_as_wide_as_theory_says(size):
    values, blocks = np.random.default_rng(1).normal(size=size), np.arange(size) % BLOCKS
    weights = block_weights(set(blocks))
    means = ratio(np.bincount(blocks, values, BLOCKS) @ weights, np.bincount(blocks, minlength=BLOCKS) @ weights)

    low, high = interval(means, len(set(blocks)))

    assert means[0] == pytest.approx(values.mean())
    assert high - low == pytest.approx(2 * 1.96 * values.std() / size**0.5, rel=0.15)
