"""Steps 2 and 5: Relevant Component Analysis."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.chunklets import group_means

RIDGE = 1e-3  # of the mean variance: keeps a singular scatter invertible, and changes little else


def within_scatter(points: Floats, ids: Ints) -> tuple[Floats, int]:
    """Scatter of rows about their chunklet's mean (equation 1), and its degrees of freedom."""
    if len(ids) == 0:
        return np.zeros((points.shape[1],) * 2), 0
    means = group_means(points, ids)
    residuals, freedom = points - means[ids], len(ids) - len(means)
    return residuals.T @ residuals / max(freedom, 1), freedom


def whitening(scatter: Floats) -> Floats:
    """The inverse square root of a scatter matrix (equation 2)."""
    variances, axes = np.linalg.eigh(scatter)
    transform: Floats = axes / np.sqrt(variances) @ axes.T
    return transform


def rca(points: Floats, ids: Ints, ridge: float = RIDGE) -> Floats:
    """The transform (p, p) that makes the chunklets round. Without any, the identity."""
    scatter, _ = within_scatter(points, ids)
    size = np.trace(scatter) / len(scatter)
    if size < 1e-12:
        return np.eye(len(scatter))
    return whitening(scatter + ridge * size * np.eye(len(scatter)))
