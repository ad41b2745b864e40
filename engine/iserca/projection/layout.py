"""Places rows on the 2-D map. NumPy only: the window aligns each layout to the one it shows."""

from functools import lru_cache

import numpy as np

from iserca.arrays import Floats, Ints

# Enough rows to estimate a rotation or an extent well, however many there are.
_SURVEYED_ROWS = 4000
# A few far outliers must not squeeze the rest into a corner. In spans of the middle 90%.
_FARTHEST_FRAMED = 1.5
# Below this share of the first axis's spread, the second holds only rounding errors.
_FLAT = 1e-5


@lru_cache(16)
def survey(n_rows: int, most: int = _SURVEYED_ROWS) -> Ints:
    """All rows, or a fixed random `most` of them, in order. Do not change it."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def is_flat(axes: Floats) -> bool:
    """Whether the rows, shape (n, up to 2), vary along one axis at most."""
    if axes.shape[1] < 2:
        return True
    first, second = axes[survey(len(axes))].std(axis=0)
    return bool(second <= _FLAT * first)


def on_map(axes: Floats) -> Floats:
    """Shape (n, 2). Flat axes are spread at random across a band, so that points can be picked."""
    if not is_flat(axes):
        return axes.astype(np.float32, copy=False)
    along = axes[:, 0] if axes.shape[1] else np.zeros(len(axes))
    across = np.random.default_rng(0).uniform(-0.4, 0.4, len(along)) * (along.std() or 1)
    return np.column_stack([along, across]).astype(np.float32)


def alignment(layout: Floats, previous: Floats) -> Floats:
    """The turn or mirroring (2, 2) that takes a layout nearest the previous one (Procrustes)."""
    rows = survey(len(layout))
    new, old = (each[rows] - each[rows].mean(axis=0, dtype=float) for each in (layout, previous))
    left, _, right = np.linalg.svd(old.T @ new)
    turn: Floats = left @ right
    return turn


def frame(layout: Floats) -> tuple[Floats, Floats]:
    """The center and half sizes of a box around all rows but far outliers."""
    some = layout[survey(len(layout))]
    low, high = np.quantile(some, [0.05, 0.95], axis=0)
    reach = _FARTHEST_FRAMED * (high - low).max() or np.inf
    low = np.maximum([axis.min() for axis in layout.T], low - reach)
    high = np.minimum([axis.max() for axis in layout.T], high + reach)
    half = (high - low) / 2
    return (low + high) / 2, np.maximum(half, 0.05 * half.max() or 1)
