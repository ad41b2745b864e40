import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from iserca.evaluation.agreement import adjusted_rand


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 4)), min_size=2))
def test_the_adjusted_rand_index_is_scikit_learn_s(rows):
    truth, labels = np.transpose(rows)
    assert adjusted_rand(truth, labels) == pytest.approx(adjusted_rand_score(truth, labels))
