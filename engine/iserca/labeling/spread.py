"""Spreads labels from a few rows to the rest: a Gaussian process in each view, stacked."""

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.labeling.kernels import Kernel, softmax

NOISE = 0.03  # variance of a label: small, so that one answer moves its neighborhood
SHARPNESS = 4.5  # log odds that all views together give a sure label, until answers say otherwise
FIRMNESS = 3.0  # how hard the views' weights are held to that even start


class Spread:
    """How the labels of the `teachers` bear on all points. A score is a log odds."""

    def __init__(self, kernels: list[Kernel], teachers: Ints) -> None:
        self.kernels, self.teachers = kernels, teachers
        m = len(teachers)
        self._gram = np.empty((len(kernels), m, len(kernels[0].points)), np.float32)
        self._inverse = np.empty((len(kernels), m, m))
        for view, kernel in enumerate(kernels):
            checkpoint()
            self._gram[view] = kernel.between(teachers)
            self._inverse[view] = np.linalg.inv(self._gram[view][:, teachers] + NOISE * np.eye(m))
        # Row i says how each other teacher's label enters the prediction for a left-out i.
        self._left_out = -self._inverse / np.einsum("vii->vi", self._inverse)[:, :, None]
        self._left_out[:, range(m), range(m)] = 0
        shares = np.array([kernel.share for kernel in kernels])
        self.even_weights: Floats = SHARPNESS * shares / shares.sum()

    def support(self, weights: Floats) -> Floats:
        """The score that each teacher (row) gets for the group of each other one (column)."""
        return np.tensordot(weights, self._left_out, 1)

    def scores(self, weights: Floats, groups: Floats) -> Floats:
        """Each point's score for each group, given the teachers' groups (m, k)."""
        dual = (self._inverse @ groups * weights[:, None, None]).astype(np.float32)
        return self._gram.reshape(-1, self._gram.shape[2]).T @ dual.reshape(-1, groups.shape[1])

    def fit_weights(self, groups: Floats, possible: Mask, tested: Mask) -> Floats:
        """Weights under which each tested teacher, left out, falls into a group possible for it."""
        start = self.even_weights
        if groups.shape[1] < 2 or not tested.any():
            return start
        votes = (self._left_out @ groups)[:, tested]
        ruled_out = np.where(possible[tested], 0, -50)
        stiffness = FIRMNESS / (start.mean() ** 2 * len(start))
        weights = start.copy()
        for _ in range(4):  # Newton's method, kept to weights of zero or more
            scores = np.tensordot(weights, votes, 1)
            chances = softmax(scores)
            slope = (votes * (softmax(scores + ruled_out) - chances)).sum(axis=(1, 2))
            slope -= stiffness * (weights - start)
            centered = (votes - (votes * chances).sum(axis=2, keepdims=True)) * np.sqrt(chances)
            free = (weights > 0) | (slope > 0)
            centered = centered.reshape(len(start), -1)[free]
            curvature = centered @ centered.T + stiffness * np.eye(free.sum())
            weights[free] += np.linalg.solve(curvature, slope[free])
            weights = np.maximum(weights, 0)
        return weights + 0.02 * start  # never all zero

    def reach(
        self, weights: Floats, targets: Ints, stakes: Floats, points: Ints, blocks: Floats
    ) -> tuple[Floats, Floats]:
        """How much variance a label would remove from the targets, each counted by its stake.

        First for each of `points`, then for each block (a 0/1 row over the teachers).
        """
        shares = (weights / weights.sum()).astype(np.float32)
        both = np.append(targets, points)
        gram = np.tensordot(shares, self._gram[:, :, np.append(self.teachers, both)], 1)
        m, t = len(self.teachers), len(targets)
        inverse = np.linalg.inv(gram[:, :m] + NOISE * np.eye(m))
        dual = inverse @ gram[:, m:]
        prior = np.tensordot(shares, [kernel.between(points, both) for kernel in self.kernels], 1)
        covariance = prior - gram[:, m + t :].T @ dual
        of_points = covariance[:, :t] ** 2 @ stakes / (np.diag(covariance[:, t:]) + NOISE)
        of_blocks = (blocks @ dual[:, :t]) ** 2 @ stakes / (blocks @ inverse * blocks).sum(axis=1)
        return of_points, of_blocks
