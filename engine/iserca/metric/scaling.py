"""Two ways to put columns on one footing. Neither depends on their units, offsets or outliers."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import BLOCK_CELLS

TAIL = 0.02  # the share of a column's values, at each end, that may be outliers


def central_range(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, short of its tails."""
    ordered = np.sort(rows.T, axis=1)
    columns = np.arange(len(ordered))
    # In a sparse column only the values off the median count, or they would all be outliers.
    n_varied = (ordered != ordered[:, [len(rows) // 2]]).sum(axis=1)
    n_cut = np.where(n_varied > 5, np.ceil(TAIL * n_varied), 0).astype(int)
    return ordered[columns, n_cut], ordered[columns, -1 - n_cut]


def fences(low: Floats, high: Floats, reach: float) -> tuple[Floats, Floats]:
    """Limits that lie `reach` central ranges outside it. A column with no such range has none."""
    with np.errstate(invalid="ignore", over="ignore"):
        margin = np.where(high > low, reach * (high - low), np.inf)
        return low - margin, high + margin


def standard_scaling(
    X: Floats, rows: Ints, limits: tuple[Floats, Floats], scale: str
) -> tuple[Floats, Floats]:
    """The clipped rows' mean, and the gain that standardizes each column (0 if it is constant)."""
    if scale not in ("columns", "common"):
        raise ValueError(f"scale must be 'columns' or 'common', not {scale!r}.")
    size = max(64, BLOCK_CELLS // X.shape[1])
    first = np.clip(X[rows[0]], *limits)  # offsets from one row are exactly 0 in a constant column
    total, squares = np.zeros((2, X.shape[1]))
    finite = np.ones(X.shape[1], bool)
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(rows), size):
            cells = X[rows[start : start + size]]
            block = np.clip(cells, *limits) - first
            total += np.ones(len(block)) @ block
            squares += np.einsum("ij,ij->j", block, block)
            finite &= np.isfinite(cells).all(axis=0) & np.isfinite(squares)
    if not finite.all():
        column = finite.argmin()
        raise ValueError(f"Column {column} has a value that is missing, infinite or too large.")
    deviation = np.sqrt(np.maximum(squares / len(rows) - (total / len(rows)) ** 2, 0))
    alive = deviation > 4 * np.finfo(np.float64).eps * np.abs(first)
    if scale == "common" and alive.any():
        deviation[:] = np.sqrt(np.mean(deviation[alive] ** 2))
    return first + total / len(rows), alive / np.where(alive, deviation, 1)
