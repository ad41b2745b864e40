"""Turns scores into probabilities that left-out decisions bear out, by Platt scaling."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import softmax, usual_sharpness
from iserca.labeling.model import Model
from iserca.labeling.refinement import Refined

ENOUGH = 15  # tested decisions, from which a confidence counts as calibrated
# The prior mean of the slope and the offset, fitted on public sets. Each is linear in the log of
# the labels a group, and in the log odds that neighbors get the same label.
USUAL = np.array([[-0.04, 0.22, 0.11], [-0.6, 0, 0.16]])
PRECISION = np.diag([50.0, 10.0])  # of that prior


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    slope: float = 1
    offset: float = 0
    calibrated: bool = False  # whether enough decisions were tested, and beat chance

    def unscaled(self, scores: Floats) -> Floats:
        return softmax(scores * self.sharpness)

    def __call__(self, chances: Floats) -> Floats:
        """From `unscaled` ones. What is missing from 1 is the chance of a group not yet seen."""
        best = chances.max(axis=1, keepdims=True).clip(1e-4, 1 - 1e-4)
        right = expit(self.slope * logit(best) + self.offset)
        scaled: Floats = chances * np.minimum((1 - right) / (1 - best), right / best)
        np.put_along_axis(scaled, chances.argmax(axis=1)[:, None], right, axis=1)
        return scaled


def calibrate(model: Model, refined: Refined) -> Calibration:
    evidence, chunklet, n_alive = model.evidence, model.chunklet, int(refined.scorer.is_alive.sum())
    plain, seats = Calibration(usual_sharpness(n_alive)), model.seating.column[chunklet]
    chances = plain.unscaled(refined.scores[: len(chunklet)])
    guess, is_anchored = chances.argmax(axis=1), evidence.is_anchored[chunklet]
    # The only row of a group tests nothing: without it there would be no group to guess.
    is_known = (evidence.sizes[chunklet] > 1) | np.isin(chunklet, evidence.liked)
    # Nor does a loose chunklet, which the model seated itself.
    tested = is_anchored & (is_known | (model.refusals[np.arange(len(guess)), guess] > 0))
    is_right = ((guess == seats) & is_known)[tested]
    odds = logit(chances[tested].max(axis=1).clip(1e-4, 1 - 1e-4))
    inputs = np.column_stack([odds, np.ones(len(odds))])
    label = np.zeros(len(evidence.chunklet), int)
    label[refined.rows] = refined.scores.argmax(axis=1)
    label = label[model.setting.geometry.landmarks]
    # Importance weights: a group that was reviewed whole must not speak for all the others.
    shares = np.bincount(label, minlength=model.k) / len(label)
    counts = np.bincount(seats[is_anchored], minlength=model.k)
    say = np.minimum(2 * shares * counts.sum() / np.maximum(counts, 1), 1)
    n_labels, say = (say @ counts) / n_alive, say[seats[tested]]
    coherence = _coherence(model.setting.geometry.walk, label)
    weights = usual = USUAL @ [1, np.log1p(n_labels), logit(coherence)]
    for _ in range(6):  # Newton's method
        expected = expit(inputs @ weights)
        slope = inputs.T * say @ (is_right - expected) - PRECISION @ (weights - usual)
        variances = say * np.maximum(expected * (1 - expected), 0.03)
        curvature = inputs.T * variances @ inputs + PRECISION
        weights = weights + np.linalg.solve(curvature, slope)
    by_chance = np.bincount(seats[tested]).max(initial=0) + 1.5 * tested.sum() ** 0.5  # 3 sigma
    is_calibrated = bool(tested.sum() >= ENOUGH and is_right.sum() > by_chance)
    slope, offset = weights.tolist()
    return Calibration(plain.sharpness, max(slope, 0.05), offset, is_calibrated)


def _coherence(walk: csr_array, label: Ints) -> float:
    """Cohen's kappa between the labels of neighboring landmarks."""
    a, b = walk.nonzero()
    by_chance = ((np.bincount(label) / len(label)) ** 2).sum()
    apart = walk.data @ (label[a] != label[b]) / len(label)
    return float(np.clip(1 - apart / (1 - by_chance + 1e-3), 0.02, 0.98))
