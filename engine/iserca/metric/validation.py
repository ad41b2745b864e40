"""Scores metrics by links that they were not learned from."""

from collections.abc import Callable

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.metric.chunklets import Chunklets

N_FOLDS = 5
N_RIVALS = 60  # landmarks that a linked partner is ranked among
TOP = 0.15  # ranks within about this share of the nearest all count as near
CHANCE = np.log(np.linspace(0, 1, 99) + TOP).mean()  # so that a random partner scores 0


def assign_folds(chunklets: Chunklets, rng: np.random.Generator) -> Ints:
    """A fold for each linked row.

    Rows are held out, not links, since the other links of a chunklet imply a missing one. They go
    two by two, so that holding out a lone must-link costs the other folds nothing.
    """
    sizes = chunklets.sizes
    place = np.arange(len(chunklets.ids)) - (np.cumsum(sizes) - sizes)[chunklets.ids]
    couples = np.cumsum(place % 2 == 0) - 1
    order = np.lexsort((rng.random(couples[-1] + 1), np.bincount(couples)))
    folds: Ints = np.argsort(order)[couples] % N_FOLDS
    return folds


def held_out_scores(
    learn: Callable[[Mask], Floats],
    points: Floats,
    chunklets: Chunklets,
    rng: np.random.Generator,
) -> Floats:
    """How near each metric brings held-out must-links, less how near it brings cannot-links.

    `learn(used linked rows)` gives the metrics, shape (c, p, p). `points` start with the linked
    rows. Nearness is a rank, so that neither a metric's scale nor an outlier can sway it.
    """
    folds, sizes = assign_folds(chunklets, rng), chunklets.sizes
    closing = np.c_[np.cumsum(sizes) - 1, np.cumsum(sizes) - sizes][sizes > 1]
    rings = np.vstack([chunklets.must, closing])
    pairs = np.vstack([rings, chunklets.cannot, chunklets.cannot[:, ::-1]])
    signs = np.where(np.arange(len(pairs)) < len(rings), 0.5, -0.5)
    rivals = rng.permutation(len(points))[:N_RIVALS]
    points = points.astype(np.float32)
    scores = []
    for fold in np.unique(folds):
        checkpoint()
        held = folds[pairs[:, 0]] == fold
        ranks = _partner_ranks(learn(folds != fold).astype(np.float32), points, pairs[held], rivals)
        scores.append((CHANCE - np.log(ranks + TOP)) @ signs[held])
    total: Floats = np.sum(scores, axis=0)
    return total


def _partner_ranks(metrics: Floats, points: Floats, pairs: Ints, rivals: Ints) -> Floats:
    """The share of rivals that are nearer to a row than its partner is, shape (c, m)."""
    rows, partners, others = points[pairs[:, 0]], points[pairs[:, 1]], points[rivals]
    pulled = others @ metrics
    to_rivals = (pulled * others).sum(axis=-1)[:, None] - 2 * rows @ pulled.mT
    to_partner = (partners @ metrics * (partners - 2 * rows)).sum(axis=-1)
    third = (rivals != pairs[:, :1]) & (rivals != pairs[:, 1:])
    nearer = (to_rivals < to_partner[..., None]) & third
    ranks: Floats = (nearer.sum(axis=-1) + 0.5) / (third.sum(axis=-1) + 1)
    return ranks
