"""Labels any number of rows from the landmarks around them. Small, and free of the data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.labeling.familiarity import FARTHEST, Familiarity
from iserca.labeling.graph import k_means
from iserca.labeling.kernels import squared_distances
from iserca.metric.linear_map import LinearMap

N_CELLS, PER_CELL = 48, 160  # a row meets only the landmarks around its cell
FOCUS = 6.0  # a landmark twice as far, in squared distance, counts e^-FOCUS as much
BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class Interpolator:
    """Averages the chances of the landmarks near a row."""

    map: LinearMap
    points: Floats  # (n, p)
    chances: Floats  # (n, k)
    centers: Floats  # (cells, p)
    around: tuple[Ints, ...]  # for each cell, its landmarks and those close by

    def blocks(self, X: Floats) -> Iterator[tuple[slice, Floats]]:
        """The chances of the rows, a block at a time."""
        for start in range(0, len(X), BLOCK):
            checkpoint()
            rows = slice(start, start + BLOCK)
            points = np.clip(self.map.apply(X[rows]), -FARTHEST, FARTHEST)
            yield rows, self._chances(points.astype(np.float32, copy=False))

    def __call__(self, X: Floats) -> Floats:
        return np.vstack([self.chances[:0], *(chances for _, chances in self.blocks(X))])

    def _chances(self, points: Floats) -> Floats:
        cells = squared_distances(points, self.centers).argmin(axis=1)
        chances = np.empty((len(points), self.chances.shape[1]), np.float32)
        for cell, landmarks in enumerate(self.around):
            rows = np.flatnonzero(cells == cell)
            gaps = squared_distances(self.points[landmarks], points[rows])
            gaps *= -FOCUS / (gaps.min(axis=0) + 1e-6)
            np.maximum(gaps, -60, out=gaps)  # smaller numbers are slow
            weights = np.exp(gaps, out=gaps)
            chances[rows] = (self.chances[landmarks].T @ weights / weights.sum(axis=0)).T
        return chances


def interpolator(
    linear_map: LinearMap, X: Floats, chances: Floats, rng: np.random.Generator
) -> Interpolator:
    """From rows whose chances are known."""
    points = linear_map.apply(X).astype(np.float32)
    cells = k_means(points, min(N_CELLS, len(points) // PER_CELL * 4 + 1), rng, n_steps=3)
    centers = np.array([points[cells == cell].mean(axis=0) for cell in range(cells.max() + 1)])
    gaps = squared_distances(centers, points)
    beyond = gaps - gaps.min(axis=0)  # how far outside the cell a landmark lies
    sizes = np.maximum(PER_CELL, (beyond == 0).sum(axis=1))
    around = tuple(np.argsort(row)[:size] for row, size in zip(beyond, sizes, strict=True))
    return Interpolator(linear_map, points, chances.astype(np.float32), centers, around)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A fitted model, to pickle or to send to other processes."""

    interpolate: Interpolator
    familiarity: Familiarity
    trust: float
    keys: Ints  # the group key of each column of chances
    names: dict[int, str]  # by key

    def predict(self, X: ArrayLike) -> tuple[Ints, Floats, Mask]:
        """Each row's group key, the confidence in it, and whether the row is unlike any group."""
        rows = as_rows(X, allow_empty=True)
        if rows.shape[1] != len(self.familiarity.mean):
            expected = len(self.familiarity.mean)
            raise ValueError(f"Expected rows of {expected} columns, not {rows.shape[1]}.")
        labels, confidence = np.empty(len(rows), np.int32), np.empty(len(rows), np.float32)
        for block, chances in self.interpolate.blocks(_finite(rows)):
            labels[block] = self.keys[chances.argmax(axis=1)]
            confidence[block] = chances.max(axis=1)
        gaps = self.familiarity.gaps(rows)
        confidence[:] = calibrate(confidence, self.trust) * self.familiarity.fading(gaps)
        return labels, confidence, gaps > self.familiarity.limit


def calibrate(chances: Floats, trust: float) -> Floats:
    """Confidence from the likeliest group's chance, whose log odds count by `trust`."""
    chances = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.minimum(chances, 1 / (1 + (1 / chances - 1) ** trust))


def as_rows(X: ArrayLike, allow_empty: bool = False) -> Floats:
    """A table of floats, not copied if it is one already."""
    try:
        rows = np.asarray(X)
        if rows.dtype not in (np.float32, np.float64):
            rows = rows.astype(
                np.float64, casting="unsafe" if rows.dtype == object else "same_kind"
            )
    except (TypeError, ValueError) as error:
        raise ValueError("X must be a table of real numbers.") from error
    if rows.ndim != 2 or not rows.shape[1] or not (len(rows) or allow_empty):
        raise ValueError(f"X must have the shape (rows, columns), not {rows.shape}.")
    return rows


def _finite(rows: Floats) -> Floats:
    faulty = ~np.isfinite(rows.sum(axis=0, dtype=np.float64))
    if faulty.any():
        raise ValueError(f"Column {faulty.argmax()} has a missing or infinite value.")
    return rows
