"""Steps 2 and 5 as published: Relevant Component Analysis."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.chunklets import group_means

RIDGE = 1e-3  # of the mean variance: keeps a singular scatter invertible, and changes little else


def within_scatter(points: Floats, ids: Ints) -> tuple[Floats, int]:
    """Scatter of rows about their chunklet's mean (equation 1), and its degrees of freedom.

    It is divided by those, not by the rows, so that it estimates a group's covariance.
    """
    if len(ids) == 0:
        return np.zeros((points.shape[1],) * 2), 0
    means = group_means(points, ids)
    residuals, freedom = points - means[ids], len(ids) - len(means)
    return residuals.T @ residuals / max(freedom, 1), freedom


def rca(points: Floats, ids: Ints) -> Floats:
    """The transform (p, p) that makes the chunklets round (equation 2); the identity if none."""
    variances, axes = np.linalg.eigh(within_scatter(points, ids)[0])
    if variances.mean() < 1e-12:
        return np.eye(len(variances))
    transform: Floats = axes / np.sqrt(variances + RIDGE * variances.mean()) @ axes.T
    return transform
