"""Finds each row's nearest landmarks."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.labeling.kernels import members, squared_distances

BLOCK = 2**18  # distances at a time, so that they stay in the processor's cache
N_CELLS, N_LISTED = 64, 512  # a cell lists about ten times the landmarks that lie in it


@dataclass(frozen=True, eq=False)
class InvertedIndex:
    """A row searches only the landmarks around the center of its cell."""

    centers: Floats  # (cells, p)
    listed: Ints  # (cells, N_LISTED)

    @classmethod
    def of(cls, points: Floats) -> "InvertedIndex":
        centers = cell_centers(points, N_CELLS)
        return cls(centers, np.argsort(squared_distances(centers, points), axis=1)[:, :N_LISTED])

    def nearest(self, points: Floats, known: Floats, k: int) -> Ints:
        found = np.empty((len(points), k), np.int16)
        cells = members(nearest_among(points, self.centers, 1)[:, 0], len(self.centers))
        for rows, listed in zip(
            np.split(cells.indices, cells.indptr[1:-1]), self.listed, strict=True
        ):
            found[rows] = listed[nearest_among(points[rows], known[listed], k)]
        return found


def cell_centers(points: Floats, count: int) -> Floats:
    """About `count` of them, evened out by a few steps of k-means."""
    centers = points[:: -(-len(points) // count)]
    for _ in range(3):
        cells = members(nearest_among(points, centers, 1)[:, 0], len(centers))
        centers = cells @ points / np.maximum(cells.sum(axis=1), 1)[:, None]
    return centers


def nearest_among(points: Floats, known: Floats, k: int) -> Ints:
    """The `k` known points nearest to each point, in no order."""
    found = np.empty((len(points), k), np.intp)
    # The k nearest lie in the k runs with the nearest minimum, and minima are quick to find.
    width = max(1, int((len(known) / k) ** 0.5))
    n_runs = -(-len(known) // width)
    lifted = np.zeros((known.shape[1] + 1, width * n_runs), np.float32)
    lifted[-1] = np.finfo(np.float32).max
    lifted[:, : len(known)] = np.vstack([-2 * known.T, np.einsum("ij,ij->i", known, known)])
    step = BLOCK // len(known) + 1
    for start in range(0, len(points), step):
        checkpoint()
        block = points[start : start + step]
        gaps = np.column_stack([block, np.ones_like(block[:, 0])]) @ lifted
        if k == 1:
            found[start : start + len(block), 0] = gaps.argmin(axis=1)
            continue
        runs = np.argpartition(gaps.reshape(-1, width, n_runs).min(axis=1), k - 1)[:, :k]
        among = (runs[:, None] + n_runs * np.arange(width)[:, None]).reshape(len(block), -1)
        best = np.argpartition(np.take_along_axis(gaps, among, 1), k - 1)[:, :k]
        found[start : start + len(block)] = np.take_along_axis(among, best, 1)
    return found
