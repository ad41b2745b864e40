"""The local discriminative term: what all rows, labeled or not, say about a grouping."""

import numpy as np
from scipy.linalg import solve
from scipy.sparse import coo_array, csr_array

from iserca.arrays import Floats, Ints
from iserca.metric.neighbors import nearest

FADE = 0.02  # a label fades with the distance that it spreads, so that near ones count most
CONTRAST = 9  # spread labels are made nearly hard; soft ones would favor smooth columns too much


def local_laplacian(space: Floats, n_neighbors: int) -> csr_array:
    """`L`, shape (n, n), such that `f @ L @ f` is small where `f` suits each neighborhood.

    It sums `H (X X' + I)^-1 H` over neighborhoods `X`, each a row with its nearest, centered by
    `H`. That is the residual of a local Fisher discriminant, or of a local ridge regression.
    """
    rows = np.arange(len(space))
    members = np.c_[rows, nearest(space, rows, n_neighbors)]
    size = members.shape[1]
    centering = np.eye(size) - 1 / size
    local = centering @ space[members]
    grams = local @ local.mT
    grams /= max(np.trace(grams, axis1=1, axis2=2).mean() / (size - 1), 1e-12)
    blocks = centering @ np.linalg.inv(grams + np.eye(size)) @ centering
    places = np.repeat(members, size, axis=1).ravel(), np.tile(members, size).ravel()
    laplacian = coo_array((blocks.ravel(), places), shape=(len(space),) * 2).tocsr()
    return (laplacian / laplacian.diagonal().mean()).astype(np.float32)


def spread_labels(laplacian: csr_array, groups: Ints) -> Floats:
    """Each row's share in each group, shape (n, groups), from the labels of the leading rows."""
    n_rows, labeled = laplacian.shape[0], np.arange(len(groups))
    given = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    seeds = np.zeros((n_rows, given.shape[1]), np.float32)
    seeds[labeled] = given - given.mean(axis=0) if given.shape[1] > 1 else given
    system = laplacian.toarray()
    system[np.diag_indices(n_rows)] += FADE + (np.arange(n_rows) < len(groups))
    reach = solve(system, seeds, assume_a="pos", overwrite_a=True, check_finite=False)
    reach = (reach - reach.mean(axis=0)) / np.maximum(reach.std(axis=0), 1e-12)
    # A lone group is told from the rest, who are the rows that its label barely reaches.
    top = reach.max(axis=1, keepdims=True, initial=0 if given.shape[1] == 1 else -np.inf)
    shares: Floats = np.exp(np.maximum(CONTRAST * (reach - top), -30))
    if given.shape[1] > 1:
        shares /= shares.sum(axis=1, keepdims=True)
    shares[labeled] = given
    return shares
