"""A Gaussian process over several views, which takes in training rows a block at a time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.labeling.geometry import GRAPH
from iserca.labeling.kernels import Points, lifted, matern, take

NOISE = 0.06  # of a label: small, so that one answer moves its neighborhood
RATE, SPHERE_RATE = 1.3, 2.0  # of the Matérn kernel. On a sphere, no row is far from any other
CACHED = 2**16  # kernel values at a time, so that they stay in the processor's cache
CENTERING = 0.95  # of what all rows have in common is removed; the rest lets a group be common


@dataclass(frozen=True, eq=False)
class Kernel:
    """A weighted sum of the views' kernels, centered so that one label does not sway all rows."""

    weights: Floats  # (views,) summing to 1
    rate: float = RATE
    noise: float = NOISE  # the variance of a label

    def __call__(self, A: Points, B: Points) -> Floats:
        """The last entry of each is its `common` part."""
        return self._summed(A, B, -A[-1] * B[-1].T)

    def common(self, points: Points, reference: Points) -> Floats:
        """How alike each row is to rows in general, shape (n, 1)."""
        own, usual = (
            self._summed(each, reference, np.zeros((len(each[0]), len(reference[0])), np.float32))
            for each in (points, reference)
        )
        scale = (CENTERING / max(float(usual.mean()), 1e-3)) ** 0.5
        return np.asarray(own.mean(axis=1, keepdims=True) * scale)

    def _summed(self, A: Points, B: Points, total: Floats) -> Floats:
        step = CACHED // max(total.shape[1], 1) + 1
        for view in np.flatnonzero(self.weights).tolist():
            left, right = (A[view], B[view].T) if view == GRAPH else lifted(A[view], B[view])
            parts: Floats = left @ (right if view == GRAPH else right * self.rate**2)
            for start in range(0, len(total), step):
                part = parts[start : start + step]
                part = part if view == GRAPH else matern(part)
                part *= float(self.weights[view])
                total[start : start + step] += part
        return total


def inverse_root(gram: Floats, noise: float) -> Floats:
    """The lower triangular `W` for which `W'W` is the inverse of `gram + noise I`."""
    gram = gram + noise * np.eye(len(gram), dtype=np.float32)
    root: Floats = lapack.strtri(lapack.spotrf(gram, lower=True)[0], lower=True)[0]
    return root


def left_out(
    root: Floats, precision: Floats, targets: Floats, residuals: Floats
) -> tuple[Floats, Floats]:
    """Each training row's scores by the others alone, and the dual weights.

    `precision` is the diagonal of `W'W`, and `residuals` is `W (targets - prior)`.
    """
    dual = root.T @ residuals
    return targets - dual / precision[:, None], dual


class Process:
    """The kernel between the training rows and the landmarks, factored.

    Blocks that begin the next list of training rows too are kept, so an edit costs one block.
    """

    def __init__(self, kernel: Kernel, landmarks: Points, capacity: int) -> None:
        self.kernel, self._landmarks = kernel, landmarks
        self._keys: list[bytes] = []
        self._ends, self._n_reached = [0], 0
        self._known: list[Floats] = []  # each block's whitened kernel with those before it
        self._points = [np.empty((capacity, view.shape[1]), np.float32) for view in landmarks]
        self._root = np.zeros((capacity, capacity), np.float32)
        self._reach = np.empty((len(landmarks[0]), capacity), np.float32)

    @property
    def points(self) -> list[Floats]:
        """The training rows."""
        return take(self._points, slice(self._ends[-1]))

    @property
    def root(self) -> Floats:
        """`inverse_root` of their kernel, shape (m, m)."""
        return self._root[: self._ends[-1], : self._ends[-1]]

    @property
    def reach(self) -> Floats:
        """The landmarks' kernel with them, times `root.T`; shape (l, m)."""
        for start, end in pairwise(self._ends[self._n_reached :]):
            checkpoint()
            block = take(self._points, slice(start, end))
            earlier = self._reach[:, :start] @ self._known[self._n_reached].T
            unexplained = self.kernel(self._landmarks, block) - earlier
            self._reach[:, start:end] = unexplained @ self._root[start:end, start:end].T
            self._n_reached += 1
        return self._reach[:, : self._ends[-1]]

    def left_out(self, targets: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        return left_out(self.root, np.einsum("ij,ij->j", self.root, self.root), targets, residuals)

    def keep(self, keys: list[bytes]) -> int:
        """Drop all blocks but those that these keys begin with, and count the ones kept."""
        while self._keys != keys[: len(self._keys)]:
            del self._keys[-1], self._ends[-1], self._known[-1]
        self._n_reached = min(self._n_reached, len(self._keys))
        return len(self._keys)

    def add(self, key: bytes, points: Points) -> None:
        checkpoint()
        start, end = self._ends[-1], self._ends[-1] + len(points[0])
        known = self.kernel(points, self.points) @ self.root.T
        root = inverse_root(self.kernel(points, points) - known @ known.T, self.kernel.noise)
        self._root[start:end, :start] = -root @ known @ self.root
        self._root[start:end, start:end] = root
        self._root[:start, start:end] = 0
        self._known.append(known)
        for stored, view in zip(self._points, points, strict=True):
            stored[start:end] = view
        self._keys.append(key)
        self._ends.append(end)
