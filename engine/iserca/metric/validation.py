"""Scores metrics by links that they were not learned from."""

from collections.abc import Callable, Sequence

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.metric.chunklets import Chunklets

N_FOLDS = 5
ENOUGH_PAIRS = 400  # once this many are scored, further folds change no weight much
N_REFERENCES = 60  # landmarks that a linked partner is ranked among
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
    learners: Sequence[tuple[Callable[[Mask], Floats], Floats]],
    chunklets: Chunklets,
    rng: np.random.Generator,
) -> Floats:
    """How near each metric brings held-out must-links, less how near it brings cannot-links.

    A learner is a function from the linked rows in use to metrics (c, p, p), with the points
    (n, p) that they measure, linked rows first. Nearness is a rank, so that neither a metric's
    scale nor an outlier can sway it.
    """
    folds, sizes = assign_folds(chunklets, rng), chunklets.sizes
    closing = np.c_[np.cumsum(sizes) - 1, np.cumsum(sizes) - sizes][sizes > 1]
    rings = np.vstack([chunklets.must, closing])
    pairs = np.vstack([rings, chunklets.cannot, chunklets.cannot[:, ::-1]])
    signs = np.where(np.arange(len(pairs)) < len(rings), 0.5, -0.5)
    references = rng.permutation(len(learners[0][1]))[:N_REFERENCES]
    scores, n_scored = [], 0
    for fold in np.unique(folds):
        checkpoint()
        held = folds[pairs[:, 0]] == fold
        ranks = [
            _partner_ranks(learn(folds != fold), points, pairs[held], references)
            for learn, points in learners
        ]
        scores.append((CHANCE - np.log(np.vstack(ranks) + TOP)) @ signs[held])
        if (n_scored := n_scored + held.sum()) >= ENOUGH_PAIRS:
            break
    total: Floats = np.sum(scores, axis=0) * len(pairs) / max(n_scored, 1)
    return total


def _partner_ranks(metrics: Floats, points: Floats, pairs: Ints, references: Ints) -> Floats:
    """The share of references that are nearer to a row than its partner is, shape (c, m)."""
    metrics = metrics.astype(np.float32)
    rows, partners, others = (points[one].astype(np.float32) for one in (*pairs.T, references))
    pulled = others @ metrics
    to_references = (pulled * others).sum(axis=-1)[:, None] - 2 * rows @ pulled.mT
    to_partner = (partners @ metrics * (partners - 2 * rows)).sum(axis=-1)
    third = (references != pairs[:, :1]) & (references != pairs[:, 1:])
    nearer = (to_references < to_partner[..., None]) & third
    ranks: Floats = (nearer.sum(axis=-1) + 0.5) / (third.sum(axis=-1) + 1)
    return ranks
