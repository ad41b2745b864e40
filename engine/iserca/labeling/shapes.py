"""A Gaussian for each group, fitted to all its rows, labeled or not."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats
from iserca.labeling.geometry import principal_axes
from iserca.labeling.kernels import Points, softmax, squared_distances, unit_rows
from iserca.labeling.mixture import SHARPNESS, Mixture, whitening

# Few groups on few axes have rows enough for a covariance each. Others share one, as in RCA.
MOST_GROUPS, N_AXES = 32, 20
OWN_RIDGE, SHARED_RIDGE = 0.02, 0.5  # of the mean variance within groups


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Quadratic discriminant analysis on the leading axes of a view."""

    view: int
    roots: Floats  # (p, k * d) side by side, each making one group round
    centers: Floats  # (k, d) each under its own root
    peaks: Floats  # (k,) the log odds at the center

    def gaps(self, points: Floats) -> Floats:
        """Squared Mahalanobis distances, shape (n, k)."""
        offsets = (points @ self.roots).reshape(len(points), *self.centers.shape) - self.centers
        return np.asarray(np.einsum("nkd,nkd->nk", offsets, offsets))

    def chances(self, gaps: Floats) -> Floats:
        """At half the log odds, since Gaussians are too sure of themselves."""
        return softmax((self.peaks - gaps / 2) / 2)

    def __call__(self, points: Points) -> Floats:
        return self.chances(self.gaps(points[self.view]))


def fit_shapes(
    view: int, points: Floats, shares: Floats, n_labeled: int, sphere: bool
) -> tuple[Mixture | Gaussians, Floats]:
    """From rows in a view that belong to each group by these shares; the labeled ones come first.

    With them come the rows' probabilities, each labeled row's as if it had not shaped its group.
    """
    own = np.arange(n_labeled), shares[:n_labeled].argmax(axis=1)
    if sphere or shares.shape[1] > MOST_GROUPS:
        mixture, shares = _shared_shape(view, points, shares, n_labeled, sphere)
        placed = mixture.place([points] * (view + 1))
        gaps, labeled = squared_distances(placed, mixture.centers), placed[:n_labeled]
        others = (shares.T @ placed)[own[1]] - labeled
        others = unit_rows(others) if sphere else others / _n_others(shares)[own[1], None]
        gaps[own] = ((labeled - others) ** 2).sum(axis=1)
        return mixture, softmax(-SHARPNESS / mixture.spread * gaps)
    gaussians = _own_shapes(view, points, shares)
    gaps, weights = gaussians.gaps(points), shares.sum(axis=0) + gaussians.centers.shape[1]
    recoil = (1 + 1 / _n_others(shares)) ** 2  # of the center, once the row stops pulling it
    gaps[own] *= recoil[own[1]] / np.maximum(1 - gaps[own] / weights[own[1]], 0.1)
    return gaussians, gaussians.chances(gaps)


def _n_others(shares: Floats) -> Floats:
    return np.asarray(np.maximum(shares.sum(axis=0) - 1, 0.1))


def _shared_shape(
    view: int, points: Floats, shares: Floats, n_labeled: int, sphere: bool
) -> tuple[Mixture, Floats]:
    """After two rounds of EM; and the shares by then."""
    mixture = Mixture(view, whitening(points, shares, SHARED_RIDGE), sphere, shares[:0], 1)
    placed, shares = mixture.place([points] * (view + 1)), shares.copy()
    for _ in range(2):
        shares[n_labeled:] = softmax(mixture.centered(placed, shares).scores(placed[n_labeled:]))
    return mixture.centered(placed, shares), shares


def _own_shapes(view: int, points: Floats, shares: Floats) -> Gaussians:
    """The pooled covariance is each group's prior, worth a row for each axis."""
    axes = principal_axes(points)[:, :N_AXES]
    placed, d, sizes = points @ axes, axes.shape[1], shares.sum(axis=0) + 1e-6
    centers = shares.T @ placed / sizes[:, None]
    offsets = placed - centers[:, None]
    scatters = ((offsets * shares.T[..., None]).mT @ offsets).astype(float)
    pooled = scatters.sum(axis=0) / len(placed)
    covariances = (scatters + d * pooled) / (sizes + d)[:, None, None]
    covariances += (OWN_RIDGE * np.trace(pooled) / d + 1e-6) * np.eye(d)
    roots = np.linalg.inv(np.linalg.cholesky(covariances)).mT.astype(np.float32)
    peaks = np.log(sizes) + np.linalg.slogdet(roots)[1]
    return Gaussians(view, np.hstack(list(axes @ roots)), (centers[:, None] @ roots)[:, 0], peaks)
