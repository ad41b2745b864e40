"""Turns scores into probabilities that left-out decisions bear out."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats
from iserca.labeling.kernels import sharpness, softmax
from iserca.labeling.model import Model
from iserca.labeling.refinement import Refined

MAX_TESTED = 400
ENOUGH = 15  # tested decisions, from which a confidence counts as calibrated
FACTORS = np.geomspace(0.15, 2.5, 15)
STRAYS = np.array([0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.45, 0.6])


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    stray: float  # the chance that a row is of none of the groups
    calibrated: bool

    def __call__(self, scores: Floats) -> Floats:
        return softmax(scores * self.sharpness) * (1 - self.stray)


def calibrate(model: Model, refined: Refined) -> Calibration:
    evidence, column = model.evidence, model.seating.column
    tested = np.arange(len(model.rows))[:: len(model.rows) // MAX_TESTED + 1]
    scores, chunklet = refined.scores[tested], model.chunklet[tested]
    k = scores.shape[1]
    usual = sharpness(int((refined.scorer.ended == 0).sum()))
    own = column[chunklet, None] == np.arange(k)
    alone = evidence.sizes[chunklet] == 1
    seated = (column[:, None] == np.arange(k)).astype(np.float32)
    allowed = model.rivals[chunklet] @ seated == 0
    possible = np.where(alone[:, None], allowed & (chunklet >= evidence.n_groups)[:, None], own)
    hits = np.array(
        [(softmax(scores * usual * f) * possible).sum(axis=1) for f in FACTORS.tolist()]
    )
    chances = hits[:, None] * (1 - STRAYS[:, None]) + STRAYS[:, None] * np.where(alone, 1, 0.02)
    merit = np.log(chances + 1e-4).sum(axis=2)
    merit -= np.log(FACTORS / 0.8)[:, None] ** 2 / 0.3 + np.log(STRAYS / 0.05) ** 2 / 4
    odds = softmax(merit.ravel()).reshape(merit.shape)
    return Calibration(
        float(usual * odds.sum(axis=1) @ FACTORS),
        float(odds.sum(axis=0) @ STRAYS),
        len(tested) >= ENOUGH,
    )
