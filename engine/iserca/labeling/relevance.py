"""How much each column matters, from rows (m, d) and their chances (m, k) of each group."""

import numpy as np

from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.labeling.kernels import squared_distances

WIDTH = 1.5  # of the Matérn kernel that the weights are for
N_STEPS, STEP = 8, 0.35  # so few that stopping early is itself a prior
NOISE, OFFSET = 0.05, 0.3  # variances: of one label, and of a group's share
FEW_COLUMNS = 30  # with more than this, most are expected not to matter and the prior loosens


def column_contrasts(points: Floats, groups: Floats) -> Floats:
    """Each column's variance between the groups, over that within them."""
    centered = points - points.mean(axis=0)
    between = ((groups.T @ centered) ** 2 / (groups.sum(axis=0)[:, None] + 1e-9)).sum(axis=0)
    total = (centered**2).sum(axis=0)
    # Two rows' worth of a usual column's variance keeps a chance agreement from winning.
    contrasts: Floats = between / (np.maximum(total - between, 0) + 2 / points.shape[1])
    return contrasts


def column_weights(points: Floats, groups: Floats) -> Floats:
    """The factor for each column that makes a Gaussian process likeliest, by a few Adam steps."""
    m, d = points.shape
    targets = groups - groups.mean(axis=0)
    spread = targets.var(axis=0)
    log_weights = np.zeros(d, np.float32)
    if spread.sum() < 1e-6:
        return np.ones(d, np.float32)
    n_outputs = max(1, spread.sum() ** 2 / (spread**2).sum() - 1)
    momentum, energy = np.zeros((2, d), np.float32)
    for step in range(1, N_STEPS + 1):
        checkpoint()
        weighted = points * np.exp(log_weights)
        gap = np.sqrt(squared_distances(weighted, weighted)) * (3**0.5 / WIDTH)
        decay = np.exp(-gap)
        inverse = np.linalg.inv((1 + gap) * decay + NOISE * np.eye(m) + OFFSET)
        dual = inverse @ targets
        amplitude = (dual * targets).sum() / (m * n_outputs)
        # The likelihood's slope in each squared distance, then in each column's weight.
        pull = (dual @ dual.T / amplitude - n_outputs * inverse) * decay * (-1.5 / WIDTH**2)
        pull = pull.astype(np.float32)
        slope = 2 * (pull.sum(axis=1) @ weighted**2 - (weighted * (pull @ weighted)).sum(axis=0))
        level = log_weights.mean()
        slope -= (log_weights - level) * min(1, FEW_COLUMNS / d) + level / d
        momentum, energy = 0.6 * momentum + 0.4 * slope, 0.8 * energy + 0.2 * slope**2
        log_weights += STEP * momentum / np.sqrt(energy / (1 - 0.8**step) + 1e-12)
    weights: Floats = np.exp(log_weights)
    return weights
