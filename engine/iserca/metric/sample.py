"""All that learning needs from the rows before any link is known."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.metric.frame import Frame, leading_axes
from iserca.metric.neighbors import nearest
from iserca.metric.scaling import inlier_range, standard_scaling

N_LANDMARKS = 2000  # more rows barely sharpen a covariance, and every step would pay for them
N_CENTERS, N_NEIGHBORS = 600, 5  # enough differences between neighbors to estimate their scatter


@dataclass(frozen=True, eq=False)
class Sample(Frame):
    """The standardized frame, which the paper's steps work in, and what the default adds to it."""

    robust: Frame  # the same landmarks, scaled by range and with outliers pulled in
    neighbors: Ints  # (c, k) of the first landmarks in `robust`, as positions among the landmarks


def prepare(X: Floats, scale: str = "columns", seed: int = 0) -> Sample:
    """Scale the columns, draw landmarks and find their leading axes."""
    rng = np.random.default_rng([seed, 0])
    mean, gain = standard_scaling(X, scale)
    landmarks = rng.choice(len(X), min(len(X), N_LANDMARKS), replace=False)
    rows = X[landmarks].astype(np.float64, copy=False)
    scaled = (rows - mean) * gain
    basis, variances = leading_axes(scaled, rng)
    frame = Frame(X, landmarks, mean, gain, None, basis, variances, scaled @ basis)
    robust = _robust_frame(frame, rows, rng) if scale == "columns" else frame
    neighbors = nearest(robust.points, np.arange(min(len(rows), N_CENTERS)), N_NEIGHBORS)
    return Sample(**vars(frame), robust=robust, neighbors=neighbors)


def _robust_frame(standard: Frame, rows: Floats, rng: np.random.Generator) -> Frame:
    low, high = inlier_range(rows)
    scaled = np.clip(rows, low, high)
    mean = scaled.mean(axis=0)
    varies = (high > low) & (standard.gain > 0)
    gain = varies / np.where(varies, high - low, 1)
    scaled -= mean
    scaled *= gain
    basis, variances = leading_axes(scaled, rng)
    # The standardized frame's overall size keeps distances comparable between the two.
    size = np.sqrt(standard.variances.sum() / variances.sum())
    return Frame(
        standard.X,
        standard.landmarks,
        mean,
        gain * size,
        (low, high),
        basis,
        variances * size**2,
        scaled @ basis * size,
    )
