"""Tells rows that are unlike all those seen before."""

from dataclasses import dataclass, replace

import numpy as np

from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.labeling.geometry import FARTHEST, principal_axes
from iserca.labeling.kernels import squared_distances

N_AXES, N_KNOWN = 32, 2000
USUAL = 0.98  # the share of known rows whose distance to the others sets the scale
MARGIN = 1.5  # times that squared distance is unfamiliar
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Known rows on their leading axes. What lies off those axes counts as distance too."""

    mean: Floats
    gain: Floats
    axes: Floats  # (d, p)
    known: Floats  # (n, p)
    limit: float  # the squared distance beyond which a row is unfamiliar

    @classmethod
    def of(cls, X: Floats, gain: Floats) -> "Familiarity":
        """Learn what is usual from a sample of the known rows."""
        mean = np.median(X, axis=0)
        scaled = np.clip((X - mean) * gain, -FARTHEST, FARTHEST).astype(np.float32)
        # Axes from half the rows, so that the other half lies as far off them as new rows will.
        axes = principal_axes(scaled[::2])[:, :N_AXES]
        known = scaled @ axes
        gaps = squared_distances(known, known)
        np.fill_diagonal(gaps, np.inf)
        gaps = gaps.min(axis=1) + (scaled**2).sum(axis=1) - (known**2).sum(axis=1)
        usual = float(np.quantile(gaps[1::2], USUAL)) if len(X) > 1 else np.inf
        return cls(mean, gain, axes, known, MARGIN * usual + 1e-4)

    def knowing(self, X: Floats) -> "Familiarity":
        """With a sample of these rows known too."""
        more = self._place(X[:: len(X) // N_KNOWN + 1])[0]
        return replace(self, known=np.vstack([self.known, more]))

    def strangeness(self, X: Floats) -> Floats:
        """Each row's squared distance to the nearest known row: above 1 it is unfamiliar."""
        lifted = np.vstack([-2 * self.known.T, (self.known**2).sum(axis=1)])
        gaps = np.empty(len(X), np.float32)
        for start in range(0, len(X), BLOCK):
            checkpoint()
            points, lengths = self._place(X[start : start + BLOCK])
            nearest = (np.column_stack([points, np.ones_like(lengths)]) @ lifted).min(axis=1)
            gaps[start : start + BLOCK] = nearest + lengths
        return gaps / self.limit

    def _place(self, X: Floats) -> tuple[Floats, Floats]:
        scaled = np.clip((X - self.mean) * self.gain, -FARTHEST, FARTHEST).astype(np.float32)
        return scaled @ self.axes, np.einsum("ij,ij->i", scaled, scaled)


def fading(strangeness: Floats) -> Floats:
    """What is left of the confidence in rows this strange: at most half, once unfamiliar."""
    return np.where(strangeness > 1, 0.5 / np.maximum(strangeness, 1) ** 2, 1)
