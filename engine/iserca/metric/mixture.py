"""Step 3's weak learner: Gaussian mixtures fitted by EM that honors both kinds of link.

Several mixtures are fitted at once. Arrays have the shape (mixtures, components, rows), and a
smaller mixture's spare components have a log weight of ABSENT.
"""

from collections.abc import Sequence

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.metric.chunklets import Chunklets

ABSENT = -1e9
EPSILON = 1e-6  # stands for a hard zero, so that too few components still give an answer
N_STEPS = 10  # a weak learner need not converge
RIDGE = 1e-3  # of the mean variance


def softmax(scores: Floats) -> Floats:
    """Log scores as chances over the components."""
    # The floor keeps float32 away from subnormal numbers, which are a hundred times slower.
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), -30))
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


def honor_cannot_links(scores: Floats, apart: Ints, n_sweeps: int) -> Floats:
    """Chunklets' log scores (..., k, c) after belief propagation along the cannot-links.

    Exact on a forest, given as many sweeps as its longest path has edges.
    """
    if len(apart) == 0:
        return scores
    receivers, senders = apart.T.ravel(), apart[:, ::-1].T.ravel()
    order = np.argsort(receivers, kind="stable")
    reached, starts = np.unique(receivers[order], return_index=True)
    messages = np.zeros((*scores.shape[:-1], len(senders)), scores.dtype)
    beliefs = scores.copy()
    for _ in range(n_sweeps):
        without_reply = beliefs[..., senders] - np.roll(messages, len(apart), axis=-1)
        messages = np.log(1 + EPSILON - softmax(without_reply))
        heard = np.add.reduceat(messages[..., order], starts, axis=-1)
        beliefs[..., reached] = scores[..., reached] + heard
    return beliefs


def constrained_posteriors(
    likelihoods: Floats, priors: Floats, chunklets: Chunklets, apart: Ints, n_sweeps: int = 2
) -> Floats:
    """The E step, from logs. A chunklet has one hidden label, and so one prior."""
    scores = likelihoods + priors
    n_linked, sizes = len(chunklets.ids), chunklets.sizes
    if n_linked:
        pooled = np.add.reduceat(likelihoods[..., :n_linked], np.cumsum(sizes) - sizes, axis=-1)
        pooled = honor_cannot_links(pooled + priors, apart, n_sweeps)
        scores[..., :n_linked] = pooled[..., chunklets.ids]
    return softmax(scores)


def spread_centers(points: Floats, n_mixtures: int, size: int, rng: np.random.Generator) -> Floats:
    """k-means++ seeds, shape (mixtures, size, p)."""
    norms = np.einsum("ij,ij->i", points, points)
    gaps = np.full((n_mixtures, len(points)), 4 * norms.max() + 1)
    centers = np.empty((n_mixtures, size, points.shape[1]), points.dtype)
    for k in range(size):
        reach = np.cumsum(gaps, axis=1)
        chosen = (reach < reach[:, -1:] * rng.random((n_mixtures, 1))).sum(axis=1)
        centers[:, k] = points[chosen]
        gaps = np.clip(norms + norms[chosen, None] - 2 * centers[:, k] @ points.T, 0, gaps)
    return centers


def fit_mixtures(
    points: Floats,
    weights: Floats,
    chunklets: Chunklets,
    sizes: Sequence[int],
    rng: np.random.Generator,
) -> Floats:
    """Posteriors (equation 4) of one shared-covariance mixture a size, *without* the links.

    With them every link would be met, and boosting would have nothing to learn from.
    """
    n, p = points.shape
    weights = weights / weights.sum()
    spare = np.where(np.arange(max(sizes)) < np.c_[sizes], 0.0, ABSENT)[..., None]
    total = points.T * weights @ points
    total += (RIDGE * np.trace(total) / p + 1e-12) * np.eye(p)
    ids = chunklets.with_singles(n)
    votes, apart = weights / np.bincount(ids)[ids], chunklets.apart

    means = spread_centers(points, len(sizes), max(sizes), rng)
    slopes, priors = means, spare
    for step in range(N_STEPS + 1):
        checkpoint()
        likelihoods = slopes @ points.T - (slopes * means).sum(axis=-1, keepdims=True) / 2
        if step == N_STEPS:
            break
        posteriors = constrained_posteriors(likelihoods, priors, chunklets, apart)
        mass = (posteriors @ weights)[..., None]
        means = (posteriors * weights) @ points / mass
        priors = np.log(posteriors @ votes)[..., None] + spare
        slopes = np.linalg.solve(total - (mass * means).mT @ means, means.mT).mT
    return softmax(likelihoods + priors)
