"""Step 3: boost mixtures into a similarity between rows, kept as a factor."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.metric.chunklets import Chunklets

MAX_EDGE = 0.99  # a round that meets every link would otherwise get an infinite weight
SLACK = 0.05  # the share of links that even a good mixture is allowed to miss


@dataclass(frozen=True, eq=False)
class Round:
    """One weak learner. Row numbers are positions among the loop's rows."""

    posteriors: Floats  # (n, k)
    weights: Floats  # (n,) what each row weighed in this round's fit; they average 1
    missed: Ints  # (m, 2) links on the wrong side of even odds
    alpha: float  # 0 if the round did no better than chance, and was dropped


def boost(
    fit: Callable[[Floats], Floats], n_points: int, chunklets: Chunklets, n_rounds: int
) -> tuple[Round, ...]:
    """Fit mixtures repeatedly, stressing the links that earlier rounds missed.

    `fit(row weights)` gives posteriors (mixtures, components, rows), of which a round keeps one.
    """
    pairs = np.vstack([chunklets.must, chunklets.cannot])
    same = np.arange(len(pairs)) < len(chunklets.must)
    n_unlinked = np.maximum(n_points - 1 - np.bincount(pairs.ravel(), minlength=n_points), 0)
    pair_weights = np.ones(len(pairs))  # relative to the one weight that unlinked pairs share
    rounds = []
    for _ in range(n_rounds):
        sums = n_unlinked + np.bincount(pairs.ravel(), pair_weights.repeat(2), n_points)
        weights = sums / sums.mean()
        mixtures = fit(weights)
        together = (mixtures[..., pairs[:, 0]] * mixtures[..., pairs[:, 1]]).sum(axis=1)
        met = np.where(same, together, 1 - together)
        best = (_beyond_chance(mixtures, met, same) @ pair_weights).argmax()
        margins = 2 * met[best] - 1
        alpha = float(np.arctanh(np.clip(pair_weights @ margins / pair_weights.sum(), 0, MAX_EDGE)))
        pair_weights *= np.exp(alpha * (1 - margins))
        posteriors = mixtures[best, mixtures[best].max(axis=1) > 1e-9].T
        rounds.append(Round(posteriors, weights, pairs[margins < 0], alpha))
    return tuple(rounds)


def _beyond_chance(mixtures: Floats, met: Floats, same: Mask) -> Floats:
    """How much likelier each link is met than a random pair would be, as a log.

    Raw agreement would favor the smallest mixture on must-links and the largest on cannot-links.
    """
    together = (mixtures.mean(axis=-1) ** 2).sum(axis=-1, keepdims=True)
    chance = np.where(same, together, 1 - together)
    gain: Floats = np.log(SLACK + (1 - SLACK) * np.maximum(met, 0) / np.maximum(chance, 1e-3))
    return gain


def similarity_factor(rounds: tuple[Round, ...]) -> Floats:
    """`F`, shape (n, f), such that `F @ F.T` is equation 7. No columns if no round counts."""
    total = sum(one.alpha for one in rounds)
    parts = [(one.alpha / total) ** 0.5 * one.posteriors for one in rounds if one.alpha > 0]
    return np.hstack(parts, dtype=float) if parts else np.empty((len(rounds[0].weights), 0))


def similarity_change(F: Floats, G: Floats) -> float:
    """Root mean square difference between the similarities `F @ F.T` and `G @ G.T`."""
    squares = ((F.T @ F) ** 2).sum() + ((G.T @ G) ** 2).sum() - 2 * ((F.T @ G) ** 2).sum()
    return float(np.sqrt(max(squares, 0))) / len(F)
