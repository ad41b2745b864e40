"""Weighs the views, the clusters and new groups by how well they predict left-out rows."""

import numpy as np
from scipy.optimize import Bounds, minimize

from iserca.arrays import Floats, Mask
from iserca.cancel import checkpoint
from iserca.labeling.doubts import SLIP_RATE
from iserca.labeling.evidence import NEVER
from iserca.labeling.kernels import one_hot, softmax
from iserca.labeling.model import Model
from iserca.labeling.process import Kernel, inverse_root
from iserca.labeling.seating import Odds
from iserca.labeling.setting import Setting

# Standard deviations of the prior: of a view's weight, as a share of it, and of log odds.
VIEW_SPREAD, ODDS_SPREAD = 1.0, 2.5
LEAST_WEIGHT = 0.05  # a view that counts for less is not worth its time


def stack(setting: Setting, model: Model) -> tuple[Floats, Odds]:
    """The views' weights and the odds that make the model's training rows likeliest.

    Those of the setting are the prior mean. Any row may be a slip, which bounds its pull.
    """
    usual, weights = setting.odds, setting.views.kernel.weights
    used = np.flatnonzero(weights)
    possible, is_vacant = _outcomes(model)
    say = _importance(model)[:, None]
    votes = np.concatenate([_votes(setting, model), is_vacant[None]], dtype=np.float32)
    mean = np.r_[usual.sharpness * np.r_[weights[used], usual.trust], usual.novelty]
    spread = np.r_[VIEW_SPREAD * mean[:-2], ODDS_SPREAD, ODDS_SPREAD]

    def loss(steps: Floats) -> tuple[float, Floats]:
        logits = np.tensordot((mean + spread * steps).astype(np.float32), votes, 1)
        chances = softmax(logits)
        met = (chances * possible).sum(axis=1, keepdims=True)
        slope = np.tensordot(votes, say * chances * (met - possible) / (met + SLIP_RATE), 2)
        return steps @ steps / 2 - np.sum(
            say * np.log(met + SLIP_RATE), dtype=float
        ), steps + spread * slope

    least = np.r_[LEAST_WEIGHT * mean[:-1], -np.inf]
    bounds = Bounds((least - mean) / spread)
    *views, trust, novelty = (
        mean + spread * minimize(loss, 0 * mean, jac=True, bounds=bounds, tol=1e-4).x
    ).tolist()
    sharpness, fitted = sum(views), np.zeros(len(weights))
    fitted[used] = [view * (view > LEAST_WEIGHT * sharpness) for view in views]
    return fitted / fitted.sum(), Odds(sharpness, min(trust / sharpness, 1), novelty)


def _importance(model: Model) -> Floats:
    """Rows that were confirmed together are no sample of all, unless they reach all clusters."""
    edits = model.evidence.facts.decided_at[model.rows]
    _, edit, counts = np.unique(edits, return_inverse=True, return_counts=True)
    reached = np.isin(model.setting.cluster_of_landmarks, model.in_clusters.argmax(axis=1)).mean()
    return np.where((edits < NEVER) & (counts[edit] > 1), reached**2, 1).astype(np.float32)


def _outcomes(model: Model) -> tuple[Mask, Mask]:
    """Where each training row may be, and which groups have no other row; each (m, k + 1)."""
    evidence, chunklet = model.evidence, model.chunklet
    own = one_hot(model.seating.column[chunklet], model.k + 1) > 0
    is_alone = ((evidence.sizes[chunklet] == 1) & ~np.isin(chunklet, evidence.liked))[:, None]
    leads = (model.seating.leader[own.argmax(axis=1)] == chunklet)[:, None]
    is_vacant = np.r_[~model.is_led, True] | (own & is_alone & leads)
    # The only row of a declared group differs from all other groups.
    is_declared = (chunklet < evidence.n_groups)[:, None]
    if_alone = np.where(is_declared, is_vacant, np.pad(model.refusals, ((0, 0), (0, 1))) == 0)
    return np.where(is_alone, if_alone, own), is_vacant


def _votes(setting: Setting, model: Model) -> Floats:
    """Left-out scores by each view in use, then what the clusters add; (views + 1, m, k + 1)."""
    points, weights = setting.place(model.rows)[:-1], setting.views.kernel.weights
    clusters = model.in_clusters @ one_hot(model.of_cluster, model.k)
    spreads = []
    for view in np.eye(len(weights))[weights > 0]:
        checkpoint()
        kernel = Kernel(view, setting.views.kernel.rate)
        placed = [*points, kernel.common(points, setting.views.reference)]
        root = inverse_root(kernel(placed, placed), kernel.noise)
        inverse = root.T @ root
        spreads.append(np.eye(len(root), dtype=np.float32) - inverse / inverse.diagonal()[:, None])
    votes = [spread @ model.targets for spread in spreads]
    votes.append(clusters - np.mean(spreads, axis=0) @ clusters)
    return np.pad(votes, ((0, 0), (0, 0), (0, 1)))
