import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from annotator.workflow.agreement.confusion import confusions
from modelserver.evaluation.agreement import Sums, cohen_kappa, compare_spans
from modelserver.evaluation.bootstrap import RESAMPLES
from modelserver.text.bio import from_tags, to_bio

TAG = st.sampled_from(["O", "B-ctc", "I-ctc", "B-sta"])


@given(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8))
def test_kappa_equals_scikit_learns_and_is_undefined_where_that_is(columns):
    tokens = [(2 * n, 2 * n + 1) for n in range(len(columns))]
    first, second = (from_tags(tokens, tags) for tags in zip(*columns, strict=True))
    (counts,) = compare_spans(tokens, [first, second])
    with warnings.catch_warnings(action="ignore"):
        expected = cohen_kappa_score(to_bio(tokens, first), to_bio(tokens, second))

    kappa = cohen_kappa(Sums({name: np.full(1 + RESAMPLES, float(n)) for name, n in counts.items()}))[0]

    assert math.isnan(kappa) if math.isnan(expected) else kappa == pytest.approx(expected)
    assert sorted(confusions(first, second)) == sorted(confusions(second, first))
