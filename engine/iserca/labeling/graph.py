"""The shape of the unlabeled rows: a neighbor graph, and the clusters that it shows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array

from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import squared_distances
from iserca.metric.neighbors import nearest

N_NEIGHBORS = 10
N_MODES = 64  # the slowest ways in which a label can vary along the graph
SHARED = 0.8  # of what all rows have in common is removed; the rest lets a group be common
MAX_CLUSTERS = 10  # one for each color of a palette


@dataclass(frozen=True, eq=False)
class Graph:
    """The leading eigenvectors of the normalized neighbor graph."""

    modes: Floats  # (n, r)
    roughness: Floats  # (r,) the Laplacian's eigenvalues, ascending

    def embedding(self, damping: float) -> Floats:
        """Unit vectors that are alike where a walk connects rows. Less damping reaches further."""
        points = _unit_rows(self.modes / (self.roughness + damping))
        return _unit_rows(points - SHARED * points.mean(axis=0)).astype(np.float32)

    def cluster_centers(
        self, embedding: Floats, n_clusters: int | None, rng: np.random.Generator
    ) -> Floats:
        """Of spectral clusters, largest first. Their number defaults to the widest eigengap."""
        if n_clusters is None:
            gaps = np.diff(np.log(self.roughness[1 : MAX_CLUSTERS + 1] + 0.04))
            gaps /= np.sqrt(2 + np.arange(len(gaps)))  # a few broad clusters are a better start
            n_clusters = 2 + int(gaps.argmax()) if len(gaps) else 1
        found = k_means(_unit_rows(self.modes[:, :n_clusters]), n_clusters, rng)
        member = found == np.argsort(-np.bincount(found), kind="stable")[:, None]
        return _unit_rows(member @ embedding)


def neighbor_graph(points: Floats, rng: np.random.Generator) -> Graph:
    n = len(points)
    neighbors = nearest(points, np.arange(n), min(N_NEIGHBORS, max(1, n // 4)))
    if not neighbors.size:
        return Graph(np.ones((n, 1)), np.zeros(1))
    beyond = ((points[neighbors] - points[:, None]) ** 2).sum(axis=2)
    beyond -= beyond.min(axis=1, keepdims=True)
    weights = np.exp(-beyond / (beyond.mean(axis=1, keepdims=True) + 1e-9))
    starts = np.arange(n + 1) * neighbors.shape[1]
    edges = csr_array((weights.ravel(), neighbors.ravel(), starts), shape=(n, n))
    edges = edges + edges.T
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
    return Graph(span @ turn[:, ::-1], np.maximum(1 - values[::-1], 0))


def k_means(points: Floats, k: int, rng: np.random.Generator, n_steps: int = 10) -> Ints:
    """The cluster of each point, numbered without gaps, from greedy k-means++ seeds."""
    centers = points[rng.integers(len(points), size=1)]
    gaps = squared_distances(points, centers)[:, 0]
    for _ in range(k - 1):
        odds = gaps.astype(float) + 1e-12
        tried = rng.choice(len(points), 5, p=odds / odds.sum())
        left = np.minimum(squared_distances(points[tried], points), gaps)
        best = left.sum(axis=1).argmin()
        centers, gaps = np.vstack([centers, points[tried[best]]]), left[best]
    for _ in range(n_steps):
        found = squared_distances(points, centers).argmin(axis=1)
        member = (found == np.unique(found)[:, None]).astype(points.dtype)
        centers = member @ points / member.sum(axis=1, keepdims=True)
    clusters: Ints = member.argmax(axis=0)
    return clusters


def _unit_rows(points: Floats) -> Floats:
    unit: Floats = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)
    return unit
