"""The metric that near neighbors suggest before any link, on all of a frame's axes.

Neighbors mostly share a group, however many groups there are, so a neighborhood can stand in for
a chunklet. Mixtures cannot tell a hundred groups apart, and the leading axes cannot hold them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from iserca.arrays import Floats, Ints

SHRINKAGE = 0.6  # of the neighborhoods' scatter toward a sphere
PRIOR_LINKS = 500  # the neighborhoods' scatter weighs as much as this many must-links


@dataclass(frozen=True, eq=False)
class Smoothing:
    """Linear discriminant analysis with each row's neighbors as its class."""

    axes: Floats  # (p, p) columns that whiten the scatter of rows about their neighbors' mean
    weights: Floats  # (p,) the fourth root of the variance that neighbor means keep along each
    dimension: float  # how many directions neighbors differ in (the participation ratio)

    def metric(self, within: Floats, count: int) -> Floats:
        """The metric (p, p) on `axes`, given the scatter of `count` must-links on them."""
        size = max(np.trace(within) / len(within), 1e-12)
        scatter = np.eye(len(within)) + count / PRIOR_LINKS / size * within
        metric: Floats = self.weights[:, None] * np.linalg.inv(scatter) * self.weights
        return metric


def fit_smoothing(points: Floats, neighbors: Ints) -> Smoothing:
    """From centered points (n, p), and the neighbors (c, k) of the first `c` of them."""
    identity, centers = np.eye(points.shape[1]), points[: len(neighbors)]
    means = (centers + sum(points[column] for column in neighbors.T)) / (neighbors.shape[1] + 1)
    within = (centers - means).T @ (centers - means) + 1e-12 * identity
    within /= np.trace(within) / len(within)
    variances, axes = eigh(means.T @ means, (1 - SHRINKAGE) * within + SHRINKAGE * identity)
    weights = (np.maximum(variances, 0) / max(variances[-1], 1e-12) + 1e-12) ** 0.25
    return Smoothing(axes, weights, float(np.trace(within) ** 2 / (within**2).sum()))
