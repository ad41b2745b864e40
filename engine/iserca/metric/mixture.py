"""Step 3's weak learners: Gaussian mixtures, or k-means, that honor both kinds of link.

Several are fitted at once, so arrays have the shape (mixtures, components, rows). Each returns
its posteriors *without* the links: with them every link is met, and boosting learns nothing.
"""

from collections.abc import Callable, Sequence

import numpy as np

from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.metric.chunklets import Chunklets
from iserca.metric.propagation import cost_of_another, honor_links, softmax

Grouper = Callable[[Floats, Chunklets, Sequence[int], np.random.Generator, Floats], Floats]

ABSENT = -1e9  # the log weight of a smaller mixture's spare components
N_STEPS = 8  # a weak learner need not converge
N_SWEEPS = 2  # a link's pull on chunklets further away than this is slight
RIDGE = 1e-3  # of the mean variance


def spread_centers(points: Floats, sizes: Sequence[int], rng: np.random.Generator) -> Floats:
    """k-means++ seeds, shape (mixtures, components, p)."""
    norms = np.einsum("ij,ij->i", points, points)
    gaps = np.full((len(sizes), len(points)), 4 * norms.max() + 1)
    centers = np.empty((len(sizes), max(sizes), points.shape[1]), points.dtype)
    for k in range(max(sizes)):
        reach = np.cumsum(gaps, axis=1)
        chosen = (reach < reach[:, -1:] * rng.random((len(sizes), 1))).sum(axis=1)
        centers[:, k] = points[chosen]
        gaps = np.clip(norms + norms[chosen, None] - 2 * centers[:, k] @ points.T, 0, gaps)
    return centers


def _absences(sizes: Sequence[int], like: Floats) -> Floats:
    spare = np.arange(max(sizes))[:, None] >= np.reshape(sizes, (-1, 1, 1))
    return (ABSENT * spare).astype(like.dtype)


def _likelihoods(points: Floats, means: Floats, slopes: Floats) -> Floats:
    """Log densities, less the term that a shared covariance makes equal for all components."""
    scores: Floats = slopes @ points.T - (slopes * means).sum(axis=-1, keepdims=True) / 2
    return scores


def fit_mixtures(
    points: Floats,
    chunklets: Chunklets,
    sizes: Sequence[int],
    rng: np.random.Generator,
    weights: Floats,
) -> Floats:
    """Constrained EM for one shared-covariance mixture a size; their posteriors (equation 4)."""
    n, p = points.shape
    weights = (weights / weights.sum()).astype(points.dtype)
    total = points.T * weights @ points
    total += (RIDGE * np.trace(total) / p + 1e-12) * np.eye(p, dtype=points.dtype)
    ids = chunklets.with_singles(n)
    votes = (weights / np.bincount(ids)[ids]).astype(points.dtype)  # a chunklet counts once

    means = spread_centers(points, sizes, rng)
    slopes = means * (2 / total.diagonal().max())
    priors = absent = _absences(sizes, points)
    for _ in range(N_STEPS):
        checkpoint()
        scores = honor_links(_likelihoods(points, means, slopes), priors, chunklets, N_SWEEPS)
        posteriors = softmax(scores)
        mass = (posteriors @ weights)[..., None]
        means = (posteriors * weights) @ points / mass
        priors = np.log(posteriors @ votes)[..., None] + absent
        slopes = np.linalg.solve(total - (mass * means).mT @ means, means.mT).mT
    return softmax(_likelihoods(points, means, slopes) + priors)


def fit_kmeans(
    points: Floats,
    chunklets: Chunklets,
    sizes: Sequence[int],
    rng: np.random.Generator,
    weights: Floats,
) -> Floats:
    """Constrained k-means (Wagstaff et al.) for each size; the nearest center, as 0 or 1.

    Message passing assigns the chunklets, since the greedy original fails on solvable inputs.
    """
    centers, absent = spread_centers(points, sizes, rng), _absences(sizes, points)
    components = np.arange(max(sizes))[:, None]
    for _ in range(N_STEPS):
        checkpoint()
        nearness = _likelihoods(points, centers, centers)
        scores = honor_links(nearness, absent, chunklets, 4 * N_SWEEPS, cost_of_another)
        members = (scores.argmax(axis=1, keepdims=True) == components) * weights
        mass = members.sum(axis=-1, keepdims=True)
        centers = np.where(mass > 0, members @ points / np.maximum(mass, 1e-12), centers)
    closest = (_likelihoods(points, centers, centers) + absent).argmax(axis=1, keepdims=True)
    assigned: Floats = (closest == components).astype(points.dtype)
    return assigned
