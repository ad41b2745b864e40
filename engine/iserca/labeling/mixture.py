"""The model's prior mean: a center for each group, in a view made round by RCA."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from iserca.arrays import Floats
from iserca.labeling.kernels import Points, softmax, unit_rows

SHARPNESS = 6.0  # log odds that a row loses, at the usual squared distance from its center


@dataclass(frozen=True, eq=False)
class Mixture:
    view: int
    whitening: Floats | None  # (p, p)
    sphere: bool
    centers: Floats  # (k, p)
    spread: float  # the usual squared distance of a row from its center

    def place(self, points: Points) -> Floats:
        if self.whitening is None:
            return points[self.view]
        placed: Floats = points[self.view] @ self.whitening
        return unit_rows(placed) if self.sphere else placed

    def scores(self, placed: Floats) -> Floats:
        """Log densities, less a term that is equal for all centers."""
        slopes = self.centers * np.float32(2 * SHARPNESS / self.spread)
        scores: Floats = placed @ slopes.T
        scores -= (slopes * self.centers).sum(axis=1) / 2
        return scores

    def __call__(self, points: Points) -> Floats:
        return softmax(self.scores(self.place(points)))

    def centered(self, placed: Floats, shares: Floats) -> "Mixture":
        """With the centers of rows that belong to each by these shares (n, k)."""
        sums, mass = shares.T @ placed, shares.sum(axis=0)
        centers = unit_rows(sums) if self.sphere else sums / (mass[:, None] + 1e-9)
        squares = np.vdot(placed, placed) + mass @ (centers**2).sum(axis=1)
        spread = (squares - 2 * np.vdot(sums, centers)) / len(placed)
        return replace(self, centers=centers, spread=max(float(spread), 1e-3))


def round_mixture(view: int, points: Points, shares: Floats, sphere: bool) -> Mixture:
    """Centers in the view as it is."""
    return Mixture(view, None, sphere, shares[:0], 1).centered(points[view], shares)


def whitening(points: Floats, shares: Floats, ridge: float) -> Floats:
    """The transform (p, p) that makes the groups round."""
    sums = shares.T @ points
    floor = 1e-3 * np.vdot(points, points) / points.size + 1e-12  # above float32's rounding
    within = points.T @ points - sums.T @ (sums / (shares.sum(axis=0)[:, None] + 1e-9))
    within = within.astype(np.float64) / len(points)
    level, identity = max(np.trace(within) / len(within), 0) + floor, np.eye(len(within))
    root = np.linalg.cholesky(within / level + (ridge + 0.01) * identity)
    return np.asarray(solve_triangular(root, identity, lower=True).T, np.float32)
