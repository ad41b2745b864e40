import itertools

import numpy as np
import pytest

from iserca import Labeler, neighbor_purity
from iserca.cancel import Canceled, cancel_when
from iserca.metric.linear_map import LinearMap
from iserca.projection import forces, neighbor_map
from iserca.projection.default import axes_suffice
from iserca.projection.neighbor_map import NeighborMap


def kinds(n_rows=400, n_kinds=20, n_columns=20):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_kinds
    return 2 * rng.normal(size=(n_kinds, n_columns))[y] + rng.normal(size=(n_rows, n_columns)), y


def weighing(weights):
    return LinearMap(np.zeros(len(weights)), np.diag(np.array(weights, float)))


def settled(layout, *links):
    table = np.array(links, int).reshape(-1, 3)
    layout.tie(table[:, :2], table[:, 2] == 1)
    while layout.moving:
        layout.advance()
    return layout.points()


def gap(points, a, b):
    return np.linalg.norm(points[a] - points[b]) / np.sqrt(points.var(axis=0).sum())


def test_the_push_on_a_grid_is_that_of_all_pairs():
    places = (np.random.default_rng(0).normal(0, 4, (600, 2)) @ [1, 1j]).astype(np.complex64)
    away = places[:, None] - places
    cauchy = 1 / (1 + abs(away) ** 2)
    exact = (away * cauchy**2).sum(axis=1) * len(places) / (cauchy.sum() - len(places))
    assert np.linalg.norm(forces.repulsion(places) - exact) < 0.15 * np.linalg.norm(exact)


def test_it_shows_kinds_that_two_axes_cannot():
    X, y = kinds()
    assert neighbor_purity(X[:, :2], y) < 0.4
    assert not axes_suffice(X, weighing([1] * 20), lambda: y)
    assert neighbor_purity(settled(NeighborMap(X, weighing([1] * 20))), y) > 0.97


def test_axes_suffice_unless_they_hide_the_neighbors_or_a_group():
    X = np.random.default_rng(0).normal(size=(200, 3))
    X[:, 2] = np.sign(X[:, 2])
    assert axes_suffice(X, weighing([1, 1, 0.25]), lambda: X[:, 0] > 0)
    assert not axes_suffice(X, weighing([1, 1, 0.25]), lambda: X[:, 2] > 0)


@pytest.mark.parametrize("most_anchors", [400, 200])
def test_links_move_their_own_rows_and_no_others(monkeypatch, most_anchors):
    monkeypatch.setattr(neighbor_map, "_MOST_ANCHORS", most_anchors)
    X, y = kinds()
    layout = NeighborMap(X, weighing([1] * 20))
    before = settled(layout)
    far = int(np.linalg.norm(before - before[0], axis=1).argmax())
    near = (far + 1) % 20 or 1
    after = settled(layout, (0, far, True), (near, near + 20, False))
    assert gap(after, 0, far) < 0.1 < 1 < gap(before, 0, far)
    assert gap(before, near, near + 20) < 0.2 < gap(after, near, near + 20)
    assert set(np.flatnonzero((after != before).any(axis=1))) <= {0, far, near, near + 20}
    assert neighbor_purity(settled(layout), y) > 0.97  # without the links, the rows go home
    assert gap(layout.points(), 0, far) > 1


def test_only_rows_with_new_neighbors_move():
    X, y = kinds(n_kinds=10)
    halves = np.arange(len(y)) // 10 % 2
    X = np.c_[X, halves * (y == 0)]
    layout = NeighborMap(X, weighing([1] * 20 + [0]))
    before = settled(layout)
    layout.follow(weighing([1] * 20 + [0]))
    assert not layout.moving
    layout.follow(weighing([1] * 20 + [9]))
    after = settled(layout)
    np.testing.assert_array_equal(after[y != 0], before[y != 0])
    assert neighbor_purity(after[y == 0], halves[y == 0]) > 0.85
    assert neighbor_purity(before[y == 0], halves[y == 0]) < 0.65


def test_it_follows_a_space_that_has_changed_altogether():
    X, y = kinds()
    other = np.random.default_rng(1).permutation(len(y))
    layout = NeighborMap(np.c_[X, X[other]], weighing([1] * 20 + [0] * 20))
    settled(layout)
    layout.follow(weighing([0] * 20 + [1] * 20))
    assert neighbor_purity(settled(layout), y[other]) > 0.95


def test_every_row_has_its_own_place_among_its_kind(monkeypatch):
    monkeypatch.setattr(neighbor_map, "_MOST_ANCHORS", 400)
    X, y = kinds(4000)
    points = settled(NeighborMap(X, weighing([1] * 20)))
    assert len(np.unique(points, axis=0)) == len(X)
    assert neighbor_purity(points, y) > 0.97


def test_canceling_changes_no_result(monkeypatch):
    monkeypatch.setattr(neighbor_map, "_MOST_ANCHORS", 100)
    X, _ = kinds(200)
    expected = settled(NeighborMap(X, weighing([1] * 20)), (0, 1, True), (2, 22, False))
    layout, calls = NeighborMap(X, weighing([1] * 20)), itertools.count()
    for _ in range(100):
        try:
            with cancel_when(lambda: next(calls) in range(0, 500, 13)):
                settled(layout, (0, 1, True), (2, 22, False))
        except Canceled:
            continue
    np.testing.assert_array_equal(layout.points(), expected)


@pytest.mark.parametrize("X", [np.zeros((30, 3)), np.eye(3)[:2], np.eye(3).repeat(40, axis=0)])
def test_equal_or_few_rows_get_places_of_their_own(X):
    points = settled(NeighborMap(X, weighing([1] * 3)), (0, 1, False))
    assert np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == len(X)


@pytest.mark.parametrize("outlier", [0, 1e12])
def test_the_projection_keeps_the_purity_of_the_space_and_repeats(outlier):
    X, y = kinds()
    X[5, 3] += outlier
    labeler = Labeler(X)
    labeler.answer(0, 20, True)
    points = labeler.projection()
    assert neighbor_purity(points, y) > 0.93 * neighbor_purity(labeler.space(), y)
    np.testing.assert_array_equal(labeler.projection(), points)


def test_the_projection_of_few_columns_is_the_learned_axes():
    labeler = Labeler(kinds(n_columns=2)[0])
    np.testing.assert_allclose(labeler.projection(), labeler.space(), atol=1e-5)
    assert Labeler(kinds(n_columns=1)[0]).projection().shape == (400, 2)
