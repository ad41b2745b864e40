import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from iserca import LocalDiscriminativeSelector
from iserca.metric.neighbors import nearest
from iserca.selection.local import local_laplacian
from iserca.selection.sparse import reweighted_steps
from iserca.study.experiment import draw_pairs

PLANTED = {7, 40, 99}


def planted(seed, n_rows=300, n_columns=120):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    X = rng.normal(size=(n_rows, n_columns))
    X[:, sorted(PLANTED)] += 4 * np.eye(3)[y]
    return X, y


def few(y, n):
    return np.where(np.arange(len(y)) < n, y, -1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learn_checks():
    check_estimator(LocalDiscriminativeSelector())


@pytest.mark.parametrize("seed", range(5))
def test_the_objective_never_rises(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(20, 40)), rng.normal(size=(20, 3))
    A, B = X.T @ X + X.T @ (local_laplacian(X, 4) @ X), X.T @ Y
    values = [
        (W * (A @ W / 2 - B)).sum() + 2 * np.linalg.norm(W, axis=1).sum()
        for W in reweighted_steps(A, B, 2)
    ]
    assert (np.diff(values) <= 1e-9).all()
    assert values[-1] < values[0] - 0.1


def test_the_local_term_sums_the_residuals_of_local_ridge_regressions():
    rng = np.random.default_rng(0)
    space, labelings = rng.normal(size=(30, 6)), rng.normal(size=(30, 5))
    hoods = np.c_[np.arange(30), nearest(space, np.arange(30), 4)]
    ridge = np.mean([space[rows].var(axis=0, ddof=1).sum() for rows in hoods])
    naive = 0
    for rows in hoods:
        X, F = (one[rows] - one[rows].mean(axis=0) for one in (space, labelings))
        W = np.linalg.solve(X.T @ X + ridge * np.eye(6), X.T @ F)
        naive += ((X @ W - F) ** 2).sum(axis=0) + ridge * (W**2).sum(axis=0)
    ratios = (labelings * (local_laplacian(space, 4) @ labelings)).sum(axis=0) / naive
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_planted_columns_are_recovered_from_labels_and_from_links(seed):
    X, y = planted(seed)
    rng = np.random.default_rng(seed)
    must, cannot = (draw_pairs(y, 0.2, same, rng) for same in (True, False))
    for given in ({"y": few(y, 18)}, {"must_link": must, "cannot_link": cannot}):
        selector = LocalDiscriminativeSelector(3).fit(X, **given)
        assert set(selector.get_support(indices=True)) == PLANTED
        np.testing.assert_array_equal(selector.transform(X), X[:, sorted(PLANTED)])


def test_unlabeled_rows_help_when_labels_are_few():
    def found(n_neighbors):
        total = 0
        for seed in range(5):
            rng = np.random.default_rng(seed)
            X, y = rng.normal(size=(200, 100)), np.arange(200) % 2
            X[:, :10] += 1.5 * y[:, None]
            selector = LocalDiscriminativeSelector(10, n_neighbors=n_neighbors).fit(X, few(y, 6))
            total += selector.get_support()[:10].sum()
        return total

    assert found(7) > 40 > found(0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_neighbors", [0, 7])
@pytest.mark.parametrize(
    "given", [{}, {"must_link": [(0, 3)]}, {"cannot_link": [(0, 1)]}, {"y": np.arange(60) % 3}]
)
def test_constant_columns_are_never_picked(given, n_neighbors):
    X, _ = planted(0, n_rows=60)
    X[:, ::2] = 0.1
    selector = LocalDiscriminativeSelector(100, n_neighbors=n_neighbors).fit(X, **given)
    np.testing.assert_array_equal(selector.get_support(indices=True), np.arange(1, 120, 2))
    assert selector.scores_.max() <= 1


@pytest.mark.filterwarnings("error")
def test_rows_whose_neighbors_are_all_duplicates_can_be_ranked():
    X, y = planted(0, n_rows=3)
    selector = LocalDiscriminativeSelector().fit(X.repeat(20, axis=0), y.repeat(20))
    assert (selector.scores_ > 0).all()


def test_one_huge_chunklet_is_told_from_the_rest():
    X, y = planted(0, n_rows=9000)
    members = np.flatnonzero(y == 1)
    star = np.c_[np.full(len(members) - 1, members[0]), members[1:]]
    assert LocalDiscriminativeSelector().fit(X, must_link=star).scores_.argmax() == 40
