import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from iserca import Labeler
from iserca.edits import RemoveRows
from iserca.evaluation.agreement import adjusted_rand
from iserca.spaces import Space
from iserca_app.jobs.scoring import PurityScorer


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 4)), min_size=2))
def test_the_adjusted_rand_index_is_scikit_learn_s(rows):
    truth, labels = np.transpose(rows)
    assert adjusted_rand(truth, labels) == pytest.approx(adjusted_rand_score(truth, labels))


def test_removed_rows_are_not_scored():
    classes = np.arange(60) % 2
    labeler = Labeler(np.random.default_rng(0).normal(20 * classes[:, None], 1, (60, 3)))
    classes[:10] = 1 - classes[:10]
    scorer = PurityScorer(labeler, "kind", classes)

    def purities():
        found = scorer.purity([labeler.linear_map()], [Space.ISERCA]).spaces
        return [found[space].p7 for space in (Space.PCA, Space.ISERCA)]

    assert max(purities()) < 0.9
    labeler.apply(RemoveRows(np.arange(10)))
    assert purities() == [1, 1]
