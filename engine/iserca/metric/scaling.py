"""Two ways to put columns on one footing. Neither depends on their units or offsets."""

import numpy as np

from iserca.arrays import Floats
from iserca.metric.linear_map import BLOCK_CELLS

TAIL = 0.02  # the share of a column's values, at each end, that may be outliers
FENCE = 0.5  # values further beyond the rest than this share of its range are outliers


def standard_scaling(X: Floats, scale: str) -> tuple[Floats, Floats]:
    """Each column's mean, and the gain that standardizes it (0 if it is constant)."""
    if scale not in ("columns", "common"):
        raise ValueError(f"scale must be 'columns' or 'common', not {scale!r}.")
    size = max(64, BLOCK_CELLS // X.shape[1])
    first = X[0].astype(np.float64)  # offsets from one row are exactly 0 in a constant column
    total, squares = np.zeros((2, X.shape[1]))
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(X), size):
            block = X[start : start + size] - first
            total += np.ones(len(block)) @ block
            squares += np.einsum("ij,ij->j", block, block)
    if not np.isfinite(squares).all():
        column = np.isfinite(squares).argmin()
        raise ValueError(f"Column {column} has a value that is missing, infinite or too large.")
    deviation = np.sqrt(np.maximum(squares / len(X) - (total / len(X)) ** 2, 0))
    alive = deviation > 4 * np.finfo(np.float64).eps * np.abs(first)
    if scale == "common" and alive.any():
        deviation[:] = np.sqrt(np.mean(deviation[alive] ** 2))
    return first + total / len(X), alive / np.where(alive, deviation, 1)


def inlier_range(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, short of outliers.

    Standardizing magnifies a column that is nearly constant, such as a picture's corner, and lets
    one outlier mute a column. Scaling by this range does neither, and it favors columns with
    clusters over plain noise, whose tails are longer.
    """
    ordered = np.sort(rows.T, axis=1)
    columns = np.arange(len(ordered))
    # In a sparse column only the values off the median count, or they would all be outliers.
    n_varied = (ordered != ordered[:, [len(rows) // 2]]).sum(axis=1)
    n_cut = np.where(n_varied > 5, np.ceil(TAIL * n_varied), 0).astype(int)
    low, high = ordered[columns, n_cut], ordered[columns, -1 - n_cut]
    reach = FENCE * (high - low)
    return np.maximum(ordered[:, 0], low - reach), np.minimum(ordered[:, -1], high + reach)
