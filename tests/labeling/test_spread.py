import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from iserca.labeling.kernels import Kernel
from iserca.labeling.relevance import column_weights
from iserca.labeling.spread import NOISE, Spread

POINTS = np.random.default_rng(0).standard_normal((40, 3)).astype(np.float32)
GROUPS = np.eye(2)[(POINTS[:, 0] > 0).astype(int)]
ONE = np.ones(1)


def naive(rows):
    process = GaussianProcessRegressor(Matern(2.0, nu=1.5), alpha=NOISE, optimizer=None)
    return process.fit(POINTS[rows], GROUPS[rows])


def test_scores_and_left_out_scores_are_a_gaussian_process():
    teachers = np.arange(10)
    spread = Spread([Kernel(POINTS, 2.0)], teachers)
    assert np.allclose(spread.scores(ONE, GROUPS[:10]), naive(teachers).predict(POINTS), atol=1e-3)
    left_out = [naive(np.delete(teachers, i)).predict(POINTS[[i]])[0] for i in teachers]
    assert np.allclose(spread.support(ONE) @ GROUPS[:10], left_out, atol=1e-3)


def test_reach_is_the_variance_that_a_label_removes():
    teachers, targets = np.arange(10), np.arange(20, 40)

    def variance(rows):
        return (naive(rows).predict(POINTS[targets], return_std=True)[1][:, 0] ** 2).sum()

    spread = Spread([Kernel(POINTS, 2.0)], teachers)
    of_point, of_block = spread.reach(ONE, targets, np.ones(20), np.array([10]), np.eye(10)[:1])
    assert np.allclose(of_point, variance(teachers) - variance(np.arange(11)), atol=1e-3)
    assert np.allclose(of_block, variance(teachers[1:]) - variance(teachers), atol=1e-3)


def test_the_view_that_predicts_gets_the_weight():
    spread = Spread([Kernel(POINTS[:, :1], 2.0), Kernel(POINTS[:, 1:], 2.0)], np.arange(40))
    telling, idle = spread.fit_weights(GROUPS, GROUPS > 0, np.ones(40, bool))
    assert telling > 3 * idle


def test_the_column_that_tells_the_groups_apart_gets_the_weight():
    telling, *idle = column_weights(POINTS / 3**0.5, GROUPS)
    assert telling > 3 * max(idle)
