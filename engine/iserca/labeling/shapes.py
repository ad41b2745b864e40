"""Settles close calls by the shape that each group's rows have, linked or not."""

import numpy as np

from iserca.arrays import Floats
from iserca.labeling.kernels import softmax

N_AXES = 20  # a group's covariance cannot be estimated in many more
SHARPENING = 3  # so that the rows in doubt hardly shape the groups that compete for them
OWN_SHAPE = 3  # rows an axis at which a group's own covariance counts as much as the pooled one
RIDGE = 0.02  # of the mean variance
SAY = 0.5  # of the shapes, beside the labels' own chances
MOST_GROUPS = 50  # with more, a group has too few landmarks to show a shape


def reranked(chances: Floats, points: Floats) -> Floats:
    """Each row's chances (n, k), dealt out again in the order that its groups' shapes suggest.

    The values stay the same, since Gaussians are far too sure to give a confidence.
    """
    if not 1 < chances.shape[1] <= MOST_GROUPS:
        return chances
    shares = chances / (chances.sum(axis=1, keepdims=True) + 1e-30)
    merit = shares + SAY * _gaussian_chances(shares, points[:, :N_AXES].astype(float))
    places = np.argsort(np.argsort(merit, axis=1, kind="stable"), axis=1)
    return np.take_along_axis(np.sort(chances, axis=1), places, axis=1)


def _gaussian_chances(shares: Floats, points: Floats) -> Floats:
    members = shares.astype(float) ** SHARPENING
    members /= members.sum(axis=1, keepdims=True) + 1e-30
    sizes, d = members.sum(axis=0) + 1e-9, points.shape[1]
    offsets = points - (members.T @ points / sizes[:, None])[:, None]  # (k, n, d)
    scatters = (offsets * members.T[..., None]).mT @ offsets
    pooled = scatters.sum(axis=0) / sizes.sum()
    prior = OWN_SHAPE * d
    covariances = (scatters + prior * pooled) / (sizes + prior)[:, None, None]
    covariances += (RIDGE * np.trace(pooled) / d + 1e-12) * np.eye(d)
    distances = np.einsum("knd,knd->nk", offsets @ np.linalg.inv(covariances), offsets)
    return softmax(np.log(sizes) - (distances + np.linalg.slogdet(covariances)[1]) / 2)
