"""Turns scores into probabilities that left-out decisions bear out, by Platt scaling."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from iserca.arrays import Floats
from iserca.labeling.kernels import one_hot, sharpness, softmax
from iserca.labeling.model import Model
from iserca.labeling.refinement import Refined

ENOUGH = 15  # tested decisions, from which a confidence counts as calibrated
FOCUS = 1.2  # the second pass deserves this much more sharpness than the first
# The usual slope and offset. Where the groups are only guessed, they may be wrong as a whole.
GUESSED, DECLARED = np.array([0.5, -0.55]), np.array([0.8, -0.3])
FIRMNESS = np.diag([20.0, 8.0])  # the precision of that prior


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
    evidence, chunklet, column = model.evidence, model.chunklet, model.seating.column
    plain = Calibration(FOCUS * sharpness(int((refined.scorer.ended == 0).sum())))
    chances = plain.unscaled(refined.scores[: len(chunklet)])
    guess, sizes = chances.argmax(axis=1), evidence.sizes[chunklet]
    # The only row of a group tests nothing: without it there would be no group to guess.
    liked = [at for at, group in enumerate(evidence.facts.groups) if group.like is not None]
    is_known = (sizes > 1) | np.isin(chunklet, liked)
    is_right = (guess == column[chunklet]) & is_known
    is_refused = (model.rivals[chunklet] @ one_hot(column, model.k))[
        np.arange(len(guess)), guess
    ] > 0
    is_declared = (chunklet < evidence.n_groups) & is_known
    # A pair of linked rows is seated by the model itself, so it tests nothing unless it was asked.
    is_asked = np.isin(model.rows, evidence.links.ends[evidence.links.asked])
    tested = is_declared | (is_asked & ((sizes > 1) | is_refused)) | (sizes > 3)
    odds = logit(chances.max(axis=1).clip(1e-4, 1 - 1e-4))
    inputs = np.column_stack([odds, np.ones(len(odds))])[tested]
    declared = np.mean(refined.scores.argmax(axis=1) < model.n_firm)
    weights = usual = declared * DECLARED + (1 - declared) * GUESSED
    for _ in range(6):  # Newton's method
        expected = expit(inputs @ weights)
        slope = inputs.T @ (is_right[tested] - expected) - FIRMNESS @ (weights - usual)
        curvature = inputs.T * np.maximum(expected * (1 - expected), 0.03) @ inputs + FIRMNESS
        weights = weights + np.linalg.solve(curvature, slope)
    by_chance = np.bincount(column[chunklet[tested]]).max(initial=0)
    is_calibrated = (
        tested.sum() >= ENOUGH and is_right[tested].sum() > by_chance + tested.sum() ** 0.5 / 2
    )
    return Calibration(
        plain.sharpness, max(float(weights[0]), 0.05), float(weights[1]), bool(is_calibrated)
    )
