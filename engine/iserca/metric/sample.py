"""All that learning needs from the rows before any link is known."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.metric.frame import MAX_AXES, Frame, leading_axes
from iserca.metric.neighbors import nearest
from iserca.metric.scaling import central_range, fences, standard_scaling
from iserca.metric.smoothing import Smoothing, fit_smoothing

N_LANDMARKS = 2000  # more rows barely sharpen a covariance, and every step would pay for them
WIDE_AXES = 160  # a hundred groups differ along more axes than links alone could sort out
N_NEIGHBORS = 8
LEAST_CENTERS, CENTERS_PER_AXIS = 600, 12  # enough neighborhoods to estimate their scatter
# Tukey's inner and outer fences, in central ranges. Only a gross error lies past the outer one.
INNER_FENCE, OUTER_FENCE = 0.5, 2


@dataclass(frozen=True, eq=False)
class Sample(Frame):
    """The standardized frame, which the paper's steps work in, and what the default adds to it."""

    robust: Frame  # the same landmarks on more axes; separate columns are scaled by their range
    neighbors: Ints  # (c, k) of the first landmarks in `robust`, as positions among the landmarks
    smoothing: Smoothing  # of `robust`


def prepare(X: Floats, scale: str = "columns", seed: int = 0, usable: Mask | None = None) -> Sample:
    """Scale the columns, draw landmarks and find their leading axes, from the `usable` rows."""
    rng = np.random.default_rng([seed, 0])
    pool = np.flatnonzero(usable) if usable is not None and usable.any() else np.arange(len(X))
    landmarks = rng.choice(pool, min(len(pool), N_LANDMARKS), replace=False)
    rows = X[landmarks].astype(np.float64, copy=False)
    central = central_range(rows)
    limits = fences(*central, OUTER_FENCE)
    mean, gain = standard_scaling(X, pool, limits, scale)
    scaled = (np.clip(rows, *limits) - mean) * gain
    basis, variances = leading_axes(scaled, rng, MAX_AXES if scale == "columns" else WIDE_AXES)
    robust = Frame(X, landmarks, mean, gain, limits, basis, variances, scaled @ basis)
    frame = robust.leading(MAX_AXES)
    if scale == "columns":
        robust = _robust_frame(frame, np.clip(rows, *fences(*central, INNER_FENCE)), rng)
    n_centers = max(LEAST_CENTERS, CENTERS_PER_AXIS * len(robust.variances))
    neighbors = nearest(robust.points, np.arange(len(rows))[:n_centers], N_NEIGHBORS)
    smoothing = fit_smoothing(robust.points, neighbors)
    return Sample(**vars(frame), robust=robust, neighbors=neighbors, smoothing=smoothing)


def _robust_frame(standard: Frame, scaled: Floats, rng: np.random.Generator) -> Frame:
    """Scaled by range, which does not magnify a nearly constant column as standardizing does."""
    low, high = scaled.min(axis=0), scaled.max(axis=0)
    mean = scaled.mean(axis=0)
    varies = (high > low) & (standard.gain > 0)
    gain = varies / np.where(varies, high - low, 1)
    scaled -= mean
    scaled *= gain
    basis, variances = leading_axes(scaled, rng, WIDE_AXES)
    # The standardized frame's overall size keeps distances comparable between the two.
    size = np.sqrt(standard.variances.sum() / variances[:MAX_AXES].sum())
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
