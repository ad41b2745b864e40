"""Another extractor for steps 2 and 5: the metric of Xing, Ng, Jordan and Russell (MMC)."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.rca import rca

N_STEPS = 50  # each shrinks the directions that MMC discards by a constant factor


def mmc(points: Floats, ids: Ints, cannot: Ints) -> Floats:
    """The transform (p, p) that spreads the cannot-links most, for a fixed spread of chunklets.

    After whitening, the chunklets' summed squared distance is the transform's squared norm. The
    cannot-links' summed distance is convex, so stepping to its normalized gradient never lowers it.
    """
    whitening = rca(points, ids)
    gaps = (points[cannot[:, 0]] - points[cannot[:, 1]]) @ whitening
    if not gaps.any():
        return whitening
    turn = np.eye(len(whitening))
    for _ in range(N_STEPS):
        spread = gaps @ turn
        turn = gaps.T @ (spread / np.maximum(np.linalg.norm(spread, axis=1, keepdims=True), 1e-12))
        turn /= np.linalg.norm(turn)
    return whitening @ turn
