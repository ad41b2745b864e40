"""A t-SNE view of the learned space, for groups that no two axes pull apart."""

from collections.abc import Iterator

import numpy as np
from openTSNE import TSNEEmbedding
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.projection.layout import survey

_MOST_EMBEDDED = 3000  # settles in seconds; other rows are placed beside their nearest of these
_MOST_AXES = 32  # later axes barely change who is whose neighbor
_PERPLEXITY = 30
# (exaggeration, iterations): first the clusters gather, then they spread out.
_PHASES = ((8.0, 75), (1.2, 150))
_ITERATIONS_A_FRAME = 25
_BLOCK = 256


def neighborhoods(
    X: Floats, linear_map: LinearMap, start: Floats, resume: bool, seed: int
) -> Iterator[Floats]:
    """Layouts of shape (rows, 2) that lead from the layout `start` to the settled one.

    With `resume`, `start` is an earlier result, which is adjusted rather than rebuilt.
    """
    rng = np.random.default_rng(seed)
    embedded = survey(len(X), _MOST_EMBEDDED)
    points = linear_map.apply(X[embedded], _MOST_AXES)
    if len(points) < 4:
        yield start
        return
    hosts = _hosts(X, linear_map, points, embedded)
    scatter = rng.standard_normal((len(X), 2), np.float32)
    scatter[embedded] = 0
    first = (start[embedded] - start[embedded].mean(axis=0)).astype(np.float64)
    if not resume:  # t-SNE wants a tiny start, and a nudge so that equal rows can part
        first = 1e-4 * (first / (first.std() or 1) + 1e-2 * rng.standard_normal(first.shape))
    embedding = TSNEEmbedding(first, _affinities(points), negative_gradient_method="bh")
    for exaggeration, n_iterations in _PHASES[resume:]:
        for _ in range(n_iterations // _ITERATIONS_A_FRAME):
            checkpoint()
            embedding.optimize(_ITERATIONS_A_FRAME, exaggeration=exaggeration, inplace=True)
            placed = np.array(embedding, np.float32)
            spacing = 1.5 * placed.std() / np.sqrt(len(placed))
            yield placed[hosts] + np.float32(spacing) * scatter


def _affinities(points: Floats) -> PerplexityBasedNN:
    neighbors = nearest(points, np.arange(len(points)), 3 * _PERPLEXITY)
    distances = np.linalg.norm(points[neighbors] - points[:, None], axis=2).astype(np.float64)
    index = PrecomputedNeighbors(neighbors, distances)
    return PerplexityBasedNN(knn_index=index, perplexity=neighbors.shape[1] / 3)


def _hosts(X: Floats, linear_map: LinearMap, points: Floats, embedded: Ints) -> Ints:
    """For each row, the position in `points` of the nearest."""
    hosts = np.empty(len(X), np.intp)
    targets = np.c_[points, -(points**2).sum(axis=1) / 2].astype(np.float32).T
    for start in range(0, len(X) if len(X) > len(points) else 0, _BLOCK):
        checkpoint()
        block = linear_map.apply(X[start : start + _BLOCK], _MOST_AXES)
        closeness = np.c_[block, np.ones(len(block))].astype(np.float32) @ targets
        hosts[start : start + _BLOCK] = closeness.argmax(axis=1)
    hosts[embedded] = np.arange(len(points))
    return hosts
