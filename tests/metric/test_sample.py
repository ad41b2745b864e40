import numpy as np
import pytest
from sklearn.datasets import load_wine

from iserca.metric.sample import prepare


@pytest.mark.parametrize("scale", ["columns", "common"])
def test_rows_that_are_not_usable_shape_nothing(scale):
    X = load_wine().data
    usable = np.arange(len(X)) >= 30
    masked, cut = prepare(X, scale, usable=usable), prepare(X[usable], scale)
    assert usable[masked.landmarks].all()
    np.testing.assert_allclose(masked.gain, cut.gain)
    np.testing.assert_allclose(masked.robust.points, cut.robust.points)


def test_one_wild_cell_does_not_mute_its_column():
    X = load_wine().data
    spoiled = X.copy()
    spoiled[5, 6] = 999
    np.testing.assert_allclose(prepare(spoiled).gain, prepare(X).gain, rtol=0.2)
