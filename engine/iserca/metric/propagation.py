"""Makes an assignment of rows to components honor the links.

Scores are logs, with the shape (..., components, rows).
"""

from collections.abc import Callable

import numpy as np

from iserca.arrays import Floats
from iserca.metric.chunklets import MAX_CANNOT_LINKS, Chunklets

EPSILON = 1e-20  # stands for a hard zero, so that too few components still give an answer


def softmax(scores: Floats) -> Floats:
    """Scores as chances over the components."""
    # The floor keeps float32 away from subnormal numbers, which are a hundred times slower.
    odds: Floats = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), -50))
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


def chance_of_another(scores: Floats) -> Floats:
    """Sum-product message: the log of `1 - q(k)`, the chance that the sender is not in `k`."""
    chances = softmax(scores)
    likely = chances > 0.75
    # Summing the others keeps the precision that subtracting a sure belief from 1 would lose.
    others = (chances * ~likely).sum(axis=-2, keepdims=True)
    return np.log(np.where(likely, others, 1 - chances) + EPSILON)


def cost_of_another(scores: Floats) -> Floats:
    """Max-product message: what the sender loses at best, if it may not be in `k`."""
    ordered = np.sort(scores, axis=-2)
    best, second = ordered[..., -1:, :], ordered[..., -2:, :][..., :1, :]
    return np.where(scores == best, second - best, 0)


def honor_links(
    likelihoods: Floats,
    priors: Floats,
    chunklets: Chunklets,
    n_sweeps: int,
    message: Callable[[Floats], Floats] = chance_of_another,
) -> Floats:
    """Each row's scores given the links. A chunklet has one hidden label, and so one prior.

    Beliefs pass along the cannot-links. That is exact on a forest, given as many sweeps as its
    longest path has links.
    """
    n_linked, sizes = len(chunklets.ids), chunklets.sizes
    pooled = np.add.reduceat(likelihoods[..., :n_linked], np.cumsum(sizes) - sizes, axis=-1)
    pooled += priors
    beliefs, apart = pooled.copy(), chunklets.apart[:MAX_CANNOT_LINKS]
    receivers, senders = apart.T.ravel(), apart[:, ::-1].T.ravel()
    order = np.argsort(receivers, kind="stable")
    reached, starts = np.unique(receivers[order], return_index=True)
    messages = np.zeros((*pooled.shape[:-1], len(senders)), pooled.dtype)
    for _ in range(n_sweeps if len(apart) else 0):
        messages = message(beliefs[..., senders] - np.roll(messages, len(apart), axis=-1))
        heard = np.add.reduceat(messages[..., order], starts, axis=-1)
        beliefs[..., reached] = pooled[..., reached] + heard
    scores = likelihoods + priors
    scores[..., :n_linked] = beliefs[..., chunklets.ids]
    return scores
