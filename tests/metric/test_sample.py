import numpy as np
import pytest
from sklearn.datasets import load_wine

from iserca import ISERCA, neighbor_purity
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


def many_groups(seed=0):
    """120 groups that differ along 130 directions, beside 20 loud ones that tell nothing."""
    rng = np.random.default_rng(seed)
    y = np.arange(1200) % 120
    X = rng.normal(size=(len(y), 150)) * np.repeat([1.0, 2.0], [130, 20])
    X[:, :130] += 0.8 * rng.normal(size=(120, 130))[y]
    return X @ np.linalg.qr(rng.normal(size=(150, 150)))[0], y


@pytest.mark.parametrize("n_labels", [0, 300])
def test_a_hundred_groups_end_purer_than_without_learning(n_labels):
    X, y = many_groups()
    given = np.where(np.arange(len(y)) < n_labels, y, -1)
    space = ISERCA(scale="common").fit(X, given).transform(X)
    assert neighbor_purity(space, y) > neighbor_purity(X, y) + 0.02


def test_placing_rows_gives_their_coordinates_whether_or_not_they_are_landmarks():
    X = np.random.default_rng(0).normal(size=(2500, 4))
    frame, rows = prepare(X).robust, np.arange(len(X))[::-1]
    np.testing.assert_allclose(frame.place(rows), frame.scaled(rows) @ frame.basis, atol=1e-9)
