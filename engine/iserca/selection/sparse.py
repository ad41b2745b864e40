"""Least squares with an l2,1 penalty, which makes all groups use the same few columns."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve

from iserca.arrays import Floats

N_STEPS = 20  # the order of the columns has settled by then


def reweighted_steps(quadratic: Floats, linear: Floats, penalty: float) -> Iterator[Floats]:
    """Successive `W` for the minimum of `tr(W' A W) / 2 - tr(W' B) + penalty * sum |W_j|`.

    Each step minimizes a quadratic bound that touches the objective at the last `W`, so the
    objective never rises. Solving for `W / sqrt(norm)` lets a row's norm reach exactly 0.
    """
    norms = np.full(len(linear), 3 * np.linalg.norm(linear, axis=1).max() / len(linear))
    ridge = penalty * np.eye(len(linear))
    for _ in range(N_STEPS):
        root = np.sqrt(norms)[:, None]
        weights = root * solve(root * quadratic * root.T + ridge, root * linear, assume_a="pos")
        norms = np.linalg.norm(weights, axis=1)
        yield weights
