"""Tells rows that are unlike all those seen before."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.labeling.kernels import squared_distances
from iserca.metric.frame import leading_axes

N_AXES = 32
USUAL = 0.98  # the share of known rows whose distance to the others sets the scale
MARGIN = 1.5  # times that squared distance is unfamiliar
BLOCK = 256
FARTHEST = 1e6  # a wild value is pulled in to here, where its square still fits a float32


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Known rows on their leading axes. What lies off those axes counts as distance too."""

    mean: Floats
    gain: Floats
    axes: Floats  # (d, p)
    known: Floats  # (n, p)
    limit: float  # the squared distance beyond which a row is unfamiliar

    def gaps(self, X: Floats, to: Floats | None = None) -> Floats:
        """Each row's squared distance to the nearest known row, or to the nearest of `to`."""
        known = self.known if to is None else self.place(to)[0]
        lifted = np.vstack([-2 * known.T, (known**2).sum(axis=1)])
        gaps = np.empty(len(X), np.float32)
        for start in range(0, len(X), BLOCK):
            checkpoint()
            points, lengths = self.place(X[start : start + BLOCK])
            nearest = (np.column_stack([points, np.ones_like(lengths)]) @ lifted).min(axis=1)
            gaps[start : start + BLOCK] = nearest + lengths
        return gaps

    def fading(self, gaps: Floats) -> Floats:
        """What is left of the confidence in rows at these distances."""
        left: Floats = np.maximum(gaps / self.limit, 1) ** -2
        return left

    def place(self, X: Floats) -> tuple[Floats, Floats]:
        scaled = np.clip((X - self.mean) * self.gain, -FARTHEST, FARTHEST).astype(np.float32)
        return scaled @ self.axes, np.einsum("ij,ij->i", scaled, scaled)


def familiarity(X: Floats, gain: Floats, rng: np.random.Generator) -> Familiarity:
    """Learn what is usual from a sample of the known rows."""
    mean = X.mean(axis=0, dtype=np.float64)
    scaled = ((X - mean) * gain).astype(np.float32)
    # Axes from half the rows, so that the other half lies as far off them as new rows will.
    axes = leading_axes(scaled[::2], rng)[0][:, :N_AXES].astype(np.float32)
    known = scaled @ axes
    gaps = squared_distances(known, known)
    np.fill_diagonal(gaps, np.inf)
    gaps = gaps.min(axis=1) + (scaled**2).sum(axis=1) - (known**2).sum(axis=1)
    usual = float(np.quantile(gaps[1::2], USUAL)) if len(X) > 1 else np.inf
    return Familiarity(mean, gain, axes, known, MARGIN * usual + 1e-4)
