import numpy as np
import pytest

from iserca.labeling.kernels import one_hot, take
from iserca.labeling.neighbors import InvertedIndex, nearest_among
from iserca.labeling.process import Kernel, Process
from iserca.labeling.shapes import fit_shapes


def test_blocks_give_the_scores_of_plain_kernel_regression_and_of_leaving_each_row_out():
    rng = np.random.default_rng(0)
    kernel, points = Kernel(np.array([0.5, 0.2, 0.3])), list(rng.random((3, 40, 4), np.float32))
    points.append(kernel.common(points, points))
    process, targets = Process(kernel, points, 30), rng.random((25, 2), np.float32)
    process.add(b"a", take(points, slice(10)))
    process.add(b"dropped", take(points, slice(30, 40)))
    assert process.keep([b"a", b"b"]) == 1
    process.add(b"b", take(points, slice(10, 25)))

    gram = kernel(points, points).astype(float)

    def naive(rows):
        noisy = gram[np.ix_(rows, rows)] + kernel.noise * np.eye(len(rows))
        return gram[:, rows] @ np.linalg.solve(noisy, targets[rows])

    rows, residuals = np.arange(25), process.root @ targets
    assert np.allclose(process.reach @ residuals, naive(rows), atol=1e-3)
    left_out = [naive(np.delete(rows, row))[row] for row in rows]
    assert np.allclose(process.left_out(targets, residuals)[0], left_out, atol=1e-3)


@pytest.mark.parametrize(("n_known", "k"), [(1, 1), (5, 5), (13, 3), (997, 1), (997, 11)])
def test_the_nearest_points_are_those_that_sorting_finds(n_known, k):
    points, known = np.split(np.random.default_rng(0).random((200 + n_known, 3), np.float32), [200])
    naive = np.argsort(((points[:, None] - known) ** 2).sum(axis=2))[:, :k]
    assert np.array_equal(np.sort(nearest_among(points, known, k)), np.sort(naive))


def test_the_inverted_index_finds_nearly_all_neighbors():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((200, 30))[rng.integers(200, size=4000)]
    points, known = np.split((rows + rng.standard_normal(rows.shape) / 2).astype(np.float32), [800])
    found, exact = (
        InvertedIndex.of(known).nearest(points, known, 10),
        nearest_among(points, known, 10),
    )
    assert (found[:, :, None] == exact[:, None]).any(axis=2).mean() > 0.9


@pytest.mark.parametrize("sphere", [False, True])
def test_a_labeled_row_does_not_vouch_for_itself_through_its_groups_shape(sphere):
    rng = np.random.default_rng(0)
    points, label = rng.standard_normal((400, 15), np.float32), rng.integers(8, size=400)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    shapes, left_out = fit_shapes(0, points, one_hot(label, 8), 400, sphere)
    assert np.mean(shapes([points]).argmax(axis=1) == label) > 0.2
    assert np.mean(left_out.argmax(axis=1) == label) < 0.17  # the labels are random
