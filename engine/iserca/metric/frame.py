"""Coordinates to learn in: scaled columns, cut to their leading principal axes."""

from dataclasses import dataclass, replace

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import LinearMap

MAX_AXES = 64  # further principal axes hold mostly noise, which a few links cannot sort out
DEAD = 1e-10  # a variance this far below the largest is rounding error


@dataclass(frozen=True, eq=False)
class Frame:
    """A scaling of the columns, a basis, and the landmarks that stand in for all rows."""

    X: Floats  # (n, d) all rows, not copied
    landmarks: Ints  # (l,) in random order, so that any prefix is a fair sample
    mean: Floats  # (d,)
    gain: Floats  # (d,) what a centered column is multiplied by; 0 for a constant one
    limits: tuple[Floats, Floats]  # while learning, outliers are pulled in to these
    basis: Floats  # (d, p) orthonormal principal axes of the scaled columns
    variances: Floats  # (p,) along those axes
    points: Floats  # (l, p) the landmarks on the basis

    def scaled(self, rows: Ints) -> Floats:
        """Rows centered and scaled, shape (len(rows), d)."""
        scaled: Floats = (np.clip(self.X[rows], *self.limits) - self.mean) * self.gain
        return scaled

    def place(self, rows: Ints) -> Floats:
        """Rows on the basis, shape (len(rows), p). Landmarks are there already."""
        order = np.argsort(self.landmarks)
        found = order[np.searchsorted(self.landmarks, rows, sorter=order) % len(order)]
        points, others = self.points[found], self.landmarks[found] != rows
        points[others] = self.scaled(rows[others]) @ self.basis
        return points

    def leading(self, n_axes: int) -> "Frame":
        """The same frame, cut to its first axes."""
        basis, points = self.basis[:, :n_axes], self.points[:, :n_axes]
        return replace(self, basis=basis, variances=self.variances[:n_axes], points=points)

    def linear_map(self, transform: Floats) -> LinearMap:
        """The map of `points @ transform`, turned to its principal axes."""
        turn = np.linalg.eigh(transform.T * self.variances @ transform)[1][:, ::-1]
        components = (self.basis @ (transform @ turn)).T
        largest = components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
        return LinearMap(self.mean, components * np.where(largest < 0, -1, 1)[:, None] * self.gain)

    def including(self, columns: Ints) -> "Frame":
        """The same frame, with a basis widened to hold these columns in full."""
        if len(columns) == 0:
            return self
        outside = -self.basis @ self.basis[columns].T
        outside[columns, np.arange(len(columns))] += 1
        directions, lengths, _ = np.linalg.svd(outside, full_matrices=False)
        extra = directions[:, lengths > 1e-3]
        inside = np.hstack([self.points, self.scaled(self.landmarks) @ extra])
        axes, variances = _principal_axes(inside, inside.shape[1])
        basis = np.hstack([self.basis, extra]) @ axes
        return replace(self, basis=basis, variances=variances, points=inside @ axes)


def leading_axes(
    Z: Floats, rng: np.random.Generator, most: int = MAX_AXES
) -> tuple[Floats, Floats]:
    """The leading principal axes (d, p) of centered rows, and the variances along them."""
    if Z.shape[1] <= 4 * most:
        return _principal_axes(Z, most)
    # Randomized power iteration finds a subspace that holds them.
    span = np.linalg.qr(Z.T @ rng.standard_normal((len(Z), min(most + MAX_AXES, len(Z)))))[0]
    span = np.linalg.qr(Z.T @ (Z @ span))[0]
    axes, variances = _principal_axes(Z @ span, most)
    return span @ axes, variances


def on_leading_axes(space: Floats, n_axes: int) -> Floats:
    """Centered, on its leading axes, and in float32, which is twice as fast and precise enough."""
    space = space - space.mean(axis=0)
    axes: Floats = np.linalg.eigh(space.T @ space)[1][:, -n_axes:]
    return np.asarray(space @ axes, np.float32)


def _principal_axes(Z: Floats, most: int) -> tuple[Floats, Floats]:
    """Dead directions are dropped here, so that no later step can magnify them."""
    variances, axes = np.linalg.eigh(Z.T @ Z / len(Z))
    n_alive = int((variances > DEAD * variances[-1]).sum())
    kept = np.argsort(-variances)[: max(1, min(most, n_alive))]
    return axes[:, kept], np.maximum(variances[kept], DEAD)
