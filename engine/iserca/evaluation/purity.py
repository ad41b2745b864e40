"""How many of a row's nearest neighbors share its class."""

import numpy as np
from numpy.typing import ArrayLike

from iserca.metric.neighbors import nearest


def neighbor_purity(space: ArrayLike, y: ArrayLike, n_neighbors: int = 7) -> float:
    """The paper's p(n): the mean share of a row's `n` nearest neighbors that have its class."""
    points, labels = np.asarray(space, float), np.asarray(y)
    if points.ndim != 2 or labels.shape != (len(points),):
        raise ValueError(f"Expected shapes (n, d) and (n,), not {points.shape} and {labels.shape}.")
    if not 1 <= n_neighbors < len(points):
        raise ValueError(f"n_neighbors must be from 1 to {len(points) - 1}, not {n_neighbors}.")
    if not np.isfinite(points).all():
        raise ValueError("The space has a missing or infinite value.")
    if any(label is None or label != label for label in set(labels.tolist())):
        raise ValueError("y has a missing class. Leave those rows out of both arguments.")
    points = points / (abs(points).max() or 1)  # the search works in float32
    neighbors = nearest(points, np.arange(len(points)), n_neighbors)
    return float((labels[neighbors] == labels[:, None]).mean())
