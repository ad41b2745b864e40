"""The shape of the data before any edit: landmarks, their neighbor graph, and three views."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.kernels import squared_distances, unit_rows
from iserca.labeling.neighbors import InvertedIndex, nearest_among
from iserca.metric.sample import Sample

N_LANDMARKS = 3200  # rows that stand in for all: twenty a kind, with 150 kinds
N_AXES = 128  # further principal axes hold mostly noise
N_NEIGHBORS = 10
OWN_SHARE = 0.3  # of a row is kept when it is smoothed with its neighbors
N_MODES = 64  # the slowest ways in which a label can vary along the graph
DAMPING = 0.02  # a mode counts by 1 / (its roughness + this), so walks are about 50 steps long
RIDGE = 0.3  # of the mean variance among neighbors, added before whitening by it
FARTHEST = 1e6  # a wild value is pulled in to here, where its square still fits a float32
BLOCK = 1024
LOCAL, SMOOTH, GRAPH, ISERCA, WEIGHTED = range(5)  # the views; the last two are learned


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear view of rows. They lie about 1 from their mean, or exactly so on a `sphere`."""

    mean: Floats  # (d,)
    limits: tuple[Floats, Floats]  # outliers are pulled in to these
    axes: Floats  # (d, p)
    sphere: bool  # for embeddings and pixels, where direction says more than length

    def __call__(self, X: Floats) -> Floats:
        points = np.empty((len(X), self.axes.shape[1]), np.float32)
        for start in range(0, len(X), BLOCK):
            block = np.clip(X[start : start + BLOCK], *self.limits) - self.mean
            points[start : start + BLOCK] = np.clip(block @ self.axes, -FARTHEST, FARTHEST)
        return unit_rows(points) if self.sphere else points

    def along(self, axes: Floats, landmarks: Floats) -> "Projection":
        """The view along other axes, scaled to fit the landmarks."""
        radius = np.sqrt(
            ((landmarks[:: len(landmarks) // 300 + 1] - self.mean) @ axes).var(axis=0).sum()
        )
        return replace(self, axes=axes / (radius or 1))


@dataclass(frozen=True, eq=False)
class Graph:
    """Places any row by its nearest landmarks."""

    plain: Projection
    points: Floats  # (l, p) the landmarks in the plain view
    smoothed: Floats  # (l, p) each with its neighbors
    modes: Floats  # (l, r) alike where a walk connects landmarks
    whitening: Floats  # (p, p) makes neighborhoods round
    index: InvertedIndex | None  # where the data has many more rows than landmarks

    def neighbors(self, plain: Floats) -> Ints:
        """The nearest landmarks, shape (rows, k). A landmark is one of its own."""
        search = nearest_among if self.index is None else self.index.nearest
        return search(plain, self.points, n_neighbors(len(self.points)) + 1)

    def views(self, plain: Floats, neighbors: Ints) -> list[Floats]:
        """LOCAL, SMOOTH and GRAPH."""
        mean = _averaging(neighbors, len(self.points))
        smooth = OWN_SHARE * plain + (1 - OWN_SHARE) * (mean @ self.smoothed)
        smooth = unit_rows(smooth) if self.plain.sphere else smooth
        return [self.whitened(plain), smooth, unit_rows(mean @ self.modes)]

    def whitened(self, plain: Floats) -> Floats:
        local: Floats = plain @ self.whitening
        return unit_rows(local) if self.plain.sphere else local


class Geometry:
    """Only usable rows shape it."""

    def __init__(self, sample: Sample, usable: Mask, scale: str, seed: int) -> None:
        self.X, self.usable, self.sample = sample.X, usable, sample
        rng = np.random.default_rng([seed, 10])
        order = rng.permutation(len(usable))
        order = order[usable[order]] if usable.any() else order
        self.landmarks: Ints = np.sort(order[:N_LANDMARKS])
        frame = sample.robust
        self.gain: Floats = frame.gain
        self.cells = np.clip(self.X[self.landmarks], *frame.limits)
        mean = self.cells.mean(axis=0, dtype=np.float64)
        axes = principal_axes(((self.cells - mean) * frame.gain).astype(np.float32))
        plain = Projection(mean, frame.limits, axes, scale == "common" and axes.shape[1] > 10)
        plain = plain.along(axes * frame.gain[:, None], self.cells)
        points = plain(self.cells)
        neighbors = nearest_among(points, points, n_neighbors(len(points)) + 1)
        edges = _averaging(neighbors, len(points))
        edges = edges + edges.T
        self.walk: csr_array = (edges / edges.sum(axis=1)[:, None]).tocsr()
        smoothed = OWN_SHARE * points + (1 - OWN_SHARE) * (self.walk @ points)
        whitening = np.eye(points.shape[1], dtype=np.float32)
        if not plain.sphere:  # an encoder has weighed its directions already
            whitening = _local_whitening(points, points - self.walk @ points)
        index = InvertedIndex.of(points) if len(order) > 10 * N_LANDMARKS else None
        self.graph = Graph(
            plain, points, smoothed, _modes(points, neighbors, rng), whitening, index
        )
        self.points = self.graph.views(points, neighbors)  # the landmarks
        variances = points.var(axis=0) + 1e-12
        self.dimension = max(2.0, float(variances.sum() ** 2 / (variances**2).sum()))
        self.position = np.full(len(usable), -1)  # of each row among the landmarks
        self.position[self.landmarks] = np.arange(len(points))

    @cached_property
    def standardized(self) -> Floats:
        """The landmarks' cells, in standard deviations from their column's mean."""
        spread = np.where(self.gain > 0, self.cells.std(axis=0) + 1e-30, np.inf)
        return np.asarray((self.cells - self.graph.plain.mean) / spread, np.float32)

    @cached_property
    def all_points(self) -> Floats:
        """Every row in the plain view."""
        return self.graph.plain(self.X)

    @cached_property
    def all_neighbors(self) -> Ints:
        return self.graph.neighbors(self.all_points)

    def place(self, rows: Ints) -> list[Floats]:
        """Any rows of the data, in the views that need no edit."""
        plain = self.graph.plain(self.X[rows])
        return self.graph.views(plain, self.graph.neighbors(plain))

    def closeness(self, pairs: Ints) -> Floats:
        """For each pair of rows, the share of all pairs that lie further apart."""
        some = self.graph.points[:: len(self.landmarks) // 200 + 1]
        usual = np.sort(squared_distances(some, some), axis=None)
        gaps = self.all_points[pairs[:, 0]] - self.all_points[pairs[:, 1]]
        closer: Ints = np.searchsorted(usual, np.einsum("ij,ij->i", gaps, gaps))
        return 1 - closer / (len(usual) + 1)


def n_neighbors(n_landmarks: int) -> int:
    return min(N_NEIGHBORS, n_landmarks // 6)


def principal_axes(centered: Floats) -> Floats:
    """The leading ones, shape (d, p), without those that hold only rounding error."""
    n, d = centered.shape
    if d > 4 * N_AXES:  # randomized power iteration finds a subspace that holds them
        span = np.random.default_rng(0).standard_normal((d, min(n, 2 * N_AXES)), np.float32)
        for _ in range(2):
            span = np.linalg.qr(centered.T @ (centered @ span))[0]
        return np.asarray(span @ principal_axes(centered @ span))
    variances, axes = np.linalg.eigh(centered.T @ centered)
    n_alive = int((variances > 1e-6 * variances[-1]).sum())
    return np.asarray(axes[:, ::-1][:, : np.clip(n_alive, 1, N_AXES)])


def _local_whitening(points: Floats, offsets: Floats) -> Floats:
    """RCA with each row's neighbors as its chunklet, scaled to keep the points' radius at 1."""
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    ridge = RIDGE * variances.mean() + 1e-9
    whitening: Floats = axes / np.sqrt(np.abs(variances) + ridge) @ axes.T
    return whitening / (np.sqrt((points @ whitening).var(axis=0).sum()) or 1)


def _averaging(neighbors: Ints, n_known: int, weights: Floats | None = None) -> csr_array:
    n, k = neighbors.shape
    values = np.full(n * k, 1 / k, np.float32) if weights is None else weights.ravel()
    return csr_array((values, neighbors.ravel(), np.arange(n + 1) * k), shape=(n, n_known))


def _modes(points: Floats, neighbors: Ints, rng: np.random.Generator) -> Floats:
    """The normalized graph's leading eigenvectors, the smoother ones weighing more."""
    n = len(points)
    gaps = ((points[neighbors] - points[:, None]) ** 2).sum(axis=2)
    gaps = np.maximum(gaps - np.sort(gaps, axis=1)[:, :2][:, -1:], 0)  # beyond the nearest other
    edges = _averaging(neighbors, n, np.exp(-gaps / (gaps.mean(axis=1, keepdims=True) + 1e-9)))
    edges = edges + edges.T - 1.999 * eye_array(n, dtype=np.float32).multiply(edges)
    scale = edges.sum(axis=1) ** -0.5
    walk = (edges * scale[:, None] * scale).tocsr()

    # Chebyshev filtering: ARPACK is slower, and misses repeated eigenvalues of a split graph.
    lifted = ((walk + 0.15 * eye_array(n)) / 0.85).astype(np.float32)
    span = rng.standard_normal((n, min(N_MODES, max(2, n // 3))), np.float32)
    for _ in range(3):
        earlier, span = span, lifted @ span
        for _ in range(7):
            earlier, span = span, 2 * (lifted @ span) - earlier
        span = np.linalg.qr(span)[0]
    values, turn = np.linalg.eigh(span.T @ (walk @ span))
    modes = unit_rows(span @ turn / (np.maximum(1 - values, 0) + DAMPING))
    return unit_rows(modes - 0.8 * modes.mean(axis=0)).astype(np.float32)
