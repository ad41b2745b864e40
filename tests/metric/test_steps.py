"""Each step of the paper, against a naive version of it."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from iserca.links import Links, components
from iserca.metric.boosting import boost, similarity_change, similarity_factor
from iserca.metric.chunklets import MAX_LINKED_ROWS, find_chunklets
from iserca.metric.growth import grow
from iserca.metric.mixture import fit_kmeans, fit_mixtures
from iserca.metric.mmc import mmc
from iserca.metric.neighbors import nearest
from iserca.metric.propagation import cost_of_another, honor_links, softmax
from iserca.metric.rca import rca, within_scatter


def chunklets_of(must=(), cannot=()):
    pairs = (np.array(one, int).reshape(-1, 2) for one in (must, cannot))
    return find_chunklets(Links(*pairs), np.random.default_rng(0))


def random_forest(rng):
    """Eight rows in five chunklets, some of which a forest of cannot-links connects."""
    cannot = [(c, rng.integers(c)) for c in range(1, 5) if c == 4 or rng.random() < 0.8]
    return chunklets_of([(0, 5), (5, 6), (rng.integers(1, 4), 7)], cannot)


def assignments(likelihoods, priors, chunklets):
    """Every labeling of the rows that honors the links, with its log probability."""
    k, n = likelihoods.shape
    ids = chunklets.with_singles(n)
    for labels in product(range(k), repeat=ids.max() + 1):
        rows = np.array(labels)[ids]
        if all(rows[a] != rows[b] for a, b in chunklets.cannot):
            yield rows, likelihoods[rows, np.arange(n)].sum() + priors[list(labels)].sum()


@pytest.mark.parametrize("seed", range(12))
def test_constrained_em_agrees_with_enumeration_on_forests(seed):
    rng = np.random.default_rng(seed)
    chunklets, k = random_forest(rng), 2 + seed % 2
    n = len(chunklets.rows) + 1
    likelihoods, priors = 3 * rng.normal(size=(k, n)), np.log(rng.dirichlet(np.ones(k)))[:, None]
    exact = np.zeros((k, n))
    for rows, score in assignments(likelihoods, priors, chunklets):
        exact[rows, np.arange(n)] += np.exp(score)
    passed = softmax(honor_links(likelihoods, priors, chunklets, n_sweeps=4))
    np.testing.assert_allclose(passed, exact / exact.sum(axis=0), atol=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_kmeans_assignment_is_the_best_that_honors_a_forest(seed):
    rng = np.random.default_rng(seed)
    chunklets, priors = random_forest(rng), np.zeros((2 + seed % 2, 1))
    nearness = 100 * rng.normal(size=(len(priors), len(chunklets.rows)))
    best, _ = max(assignments(nearness, priors, chunklets), key=lambda one: one[1])
    found = honor_links(nearness, priors, chunklets, 4, cost_of_another).argmax(axis=0)
    np.testing.assert_array_equal(found, best)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0), (2, 1, 0)])
@pytest.mark.parametrize("hard", [False, True])
def test_rows_that_differ_from_a_third_share_the_other_of_two_groups(order, hard):
    a, b, c = order
    chunklets = chunklets_of(cannot=[(a, c), (b, c)])
    place = np.empty(3)
    place[[a, b, c]] = -3, 3, 0.5
    nearness = -((place[chunklets.rows] - np.array([[-3], [3]])) ** 2) / 2
    message = [cost_of_another] if hard else []
    labels = honor_links(nearness, np.zeros((2, 1)), chunklets, 2, *message).argmax(axis=0)
    assert labels[a] == labels[b] != labels[c]


def test_too_few_components_for_a_clique_still_give_posteriors():
    chunklets = chunklets_of(cannot=[(0, 1), (1, 2), (0, 2)])
    likelihoods = 500 * np.random.default_rng(0).normal(size=(2, 3)).astype(np.float32)
    posteriors = softmax(honor_links(likelihoods, np.zeros((2, 1), np.float32), chunklets, 6))
    np.testing.assert_allclose(posteriors.sum(axis=0), 1, rtol=1e-5)


@pytest.mark.parametrize("fit", [fit_mixtures, fit_kmeans])
def test_links_decide_which_way_four_clusters_are_halved(fit):
    rng = np.random.default_rng(0)
    corners = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])[np.arange(80) % 4]
    points = corners + 0.1 * rng.normal(size=corners.shape)
    for axis, must, cannot in ((0, (0, 1), (1, 3)), (1, (0, 2), (2, 3))):
        links = (np.array(one) + 4 * np.arange(8)[:, None] for one in (must, cannot))
        chunklets = chunklets_of(*links)
        rows = np.r_[chunklets.rows, np.setdiff1d(np.arange(80), chunklets.rows)]
        halves = fit(points[rows], chunklets, [2] * 200, rng, np.ones(80)).argmax(axis=1)
        right = np.abs(np.mean((2 * halves - 1) * corners[rows, axis], axis=1)) == 1
        assert right.mean() > 0.55  # without links, a third: the seeds alone decide


def random_rounds(rng, n=12):
    chunklets = chunklets_of([(0, 1), (2, 3)], [(1, 2), (4, 5)])
    lean = np.zeros((3, n))
    lean[chunklets.ids % 3, np.arange(6)] = 2
    return chunklets, boost(lambda _: softmax(rng.normal(size=(1, 3, n)) + lean), n, chunklets, 6)


def test_boosting_and_its_factor_agree_with_dense_formulas():
    chunklets, rounds = random_rounds(np.random.default_rng(1))
    signs = np.zeros((12, 12))
    for pairs, sign in ((chunklets.must, 1), (chunklets.cannot, -1)):
        signs[*pairs.T] = signs[*pairs.T[::-1]] = sign
    weights, strong = 1 - np.eye(12), np.zeros((12, 12))
    for one in rounds:
        np.testing.assert_allclose(one.weights, weights.sum(axis=1) / weights.sum(axis=1).mean())
        h = one.posteriors @ one.posteriors.T
        margins = signs * (2 * h - 1)
        r = max((weights * margins).sum() / weights[signs != 0].sum(), 0)
        assert one.alpha == pytest.approx(np.log((1 + r) / (1 - r)) / 2)
        assert len(one.missed) == (margins < 0).sum() / 2
        weights *= np.exp(-one.alpha * np.where(signs, margins, 1))
        strong += one.alpha * h
    F = similarity_factor(rounds)
    np.testing.assert_allclose(F @ F.T, strong / sum(one.alpha for one in rounds))

    G = similarity_factor(random_rounds(np.random.default_rng(2))[1])
    assert similarity_change(F, G) == pytest.approx(np.sqrt(((F @ F.T - G @ G.T) ** 2).mean()))


def test_rounds_no_better_than_chance_join_nothing():
    chunklets = chunklets_of(cannot=[(0, 1)])
    factor = similarity_factor(boost(lambda _: np.ones((1, 1, 5)), 5, chunklets, 3))
    np.testing.assert_array_equal(grow(factor, chunklets, 0.8), np.arange(5))


@pytest.mark.parametrize("seed", range(10))
def test_growth_keeps_chunklets_whole_and_crosses_no_cannot_link(seed):
    rng = np.random.default_rng(seed)
    chunklets = random_forest(rng)
    grown = grow(softmax(8 * rng.normal(size=(2, 30)) + [[6], [0]]).T, chunklets, 0.6)
    assert grown.max() < 10
    assert (np.diff(grown[chunklets.must]) == 0).all()
    assert (np.diff(grown[chunklets.cannot]) != 0).all()


def test_a_huge_chunklet_is_sampled_and_small_ones_keep_their_links():
    must = np.vstack([np.c_[np.zeros(50_000, int), 1 + np.arange(50_000)], [[60_000, 60_001]]])
    chunklets = chunklets_of(must, [(31_234, 60_000), (60_001, 60_002)])
    assert sorted(chunklets.sizes) == [1, 2, MAX_LINKED_ROWS - 3]
    assert len(chunklets.apart) == 2
    whole = components(must, 60_003)[chunklets.rows]
    assert len(set(zip(whole, chunklets.ids, strict=True))) == 3


def test_rca_makes_the_chunklets_round():
    rng = np.random.default_rng(0)
    points, ids = rng.normal(size=(60, 3)) @ [[2, 1, 0], [0, 1, 0], [0, 1, 2]], np.arange(60) % 7
    naive = sum(np.cov(points[ids == k].T) * ((ids == k).sum() - 1) for k in range(7)) / 53
    np.testing.assert_allclose(within_scatter(points, ids)[0], naive)
    whitened = within_scatter(points @ rca(points, ids), ids)[0]
    np.testing.assert_allclose(whitened, np.eye(3), atol=0.01)


def test_mmc_reaches_the_optimum_of_a_general_solver():
    rng = np.random.default_rng(0)
    points, ids = rng.normal(size=(40, 3)) * [1, 2, 3], np.arange(40) // 2
    cannot = np.c_[np.arange(10), np.arange(20, 30)]
    must, apart = points[::2] - points[1::2], points[:10] - points[20:30]

    def cost(flat):
        L = flat.reshape(3, 3)
        return np.linalg.norm(must @ L) / np.linalg.norm(apart @ L, axis=1).sum()

    best = minimize(cost, np.eye(3).ravel()).fun
    assert cost(mmc(points, ids, cannot)) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(("n", "k"), [(2, 7), (50, 7), (9000, 3)])
def test_nearest_agrees_with_sorting_all_distances(n, k):
    space = np.random.default_rng(0).normal(size=(n, 6)) + 1e6
    rows = np.arange(n)[::-1][:300]
    expected = np.argsort(cdist(space[rows], space), axis=1)[:, 1 : k + 1]
    np.testing.assert_array_equal(nearest(space, rows, k), expected)
