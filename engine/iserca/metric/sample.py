"""All that learning needs from the rows before any link is known."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import LinearMap

N_LANDMARKS = 2000  # more rows barely sharpen a covariance, and every step would pay for them
MAX_AXES = 64  # further principal axes hold mostly noise, which a few links cannot sort out
DEAD = 1e-10  # a variance this far below the largest is rounding error


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows, how their columns are scaled, and the landmarks that stand in for them."""

    X: Floats  # (n, d) all rows, not copied
    mean: Floats  # (d,)
    gain: Floats  # (d,) what a centered column is multiplied by; 0 for a constant one
    basis: Floats  # (d, p) the leading principal axes of the scaled columns
    variances: Floats  # (p,) along those axes
    landmarks: Ints  # (l,) in random order, so that any prefix is a fair sample
    points: Floats  # (l, p) the landmarks on the basis

    def scaled(self, rows: Ints) -> Floats:
        """Rows centered and scaled, shape (len(rows), d)."""
        return (self.X[rows] - self.mean) * self.gain

    def linear_map(self, transform: Floats) -> LinearMap:
        """The map of `points @ transform`, turned to its principal axes."""
        spread, turn = np.linalg.eigh(transform.T * self.variances @ transform)
        components = (self.basis @ transform @ turn[:, np.argsort(-spread)]).T
        largest = components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
        return LinearMap(self.mean, components * np.where(largest < 0, -1, 1)[:, None] * self.gain)


def column_scaling(X: Floats, scale: str) -> tuple[Floats, Floats]:
    """Each column's mean, and the gain that scales it (0 if it is constant)."""
    if scale not in ("columns", "common"):
        raise ValueError(f"scale must be 'columns' or 'common', not {scale!r}.")
    size = max(64, 2**17 // X.shape[1])
    first = X[0].astype(np.float64)  # offsets from one row are exactly 0 in a constant column
    total, squares = np.zeros((2, X.shape[1]))
    for start in range(0, len(X), size):
        block = X[start : start + size] - first
        total += np.ones(len(block)) @ block
        squares += np.einsum("ij,ij->j", block, block)
    if not np.isfinite(squares).all():
        raise ValueError(f"Column {np.isfinite(squares).argmin()} has a missing or infinite value.")
    variance = np.maximum(squares / len(X) - (total / len(X)) ** 2, 0)
    alive = variance > (4 * np.finfo(np.float64).eps * first) ** 2
    if scale == "common" and alive.any():
        variance[:] = variance[alive].mean()
    return first + total / len(X), alive / np.sqrt(np.where(alive, variance, 1))


def leading_axes(Z: Floats, n_axes: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Principal axes (d, p) of centered rows and the variances along them, without dead ones."""
    span = np.eye(Z.shape[1]) if Z.shape[1] <= 4 * n_axes else _leading_span(Z, 2 * n_axes, rng)
    inside = Z @ span
    variances, axes = np.linalg.eigh(inside.T @ inside / len(Z))
    kept = np.argsort(-variances)[: max(1, min(n_axes, (variances > DEAD * variances[-1]).sum()))]
    return span @ axes[:, kept], np.maximum(variances[kept], DEAD)


def _leading_span(Z: Floats, size: int, rng: np.random.Generator) -> Floats:
    """A subspace that holds the leading axes, by randomized power iteration."""
    span: Floats = np.linalg.qr(Z.T @ rng.standard_normal((len(Z), min(size, len(Z)))))[0]
    return np.linalg.qr(Z.T @ (Z @ span))[0]


def prepare(X: Floats, scale: str = "columns", seed: int = 0) -> Sample:
    """Scale the columns, draw landmarks and find their leading axes."""
    rng = np.random.default_rng([seed, 0])
    mean, gain = column_scaling(X, scale)
    landmarks = rng.choice(len(X), min(len(X), N_LANDMARKS), replace=False)
    scaled = (X[landmarks] - mean) * gain
    basis, variances = leading_axes(scaled, MAX_AXES, rng)
    return Sample(X, mean, gain, basis, variances, landmarks, scaled @ basis)
