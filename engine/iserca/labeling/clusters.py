"""Clusters of all rows, from which freely drawn links choose.

Such links leave many small chunklets and say little of how they relate. So constrained mixtures
of many sizes are fitted, each is trusted by how well it tells same from different, and the
partition that agrees best with them all is kept.
"""

from collections.abc import Sequence

import numpy as np

from iserca.arrays import Floats
from iserca.metric.chunklets import Chunklets
from iserca.metric.frame import on_leading_axes
from iserca.metric.mixture import fit_mixtures

SIZES = (2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 15)
N_AXES = 14  # a mixture's covariance cannot be estimated in many more
TRUST, MOST_TRUST = 0.8, 45.0  # log weight of a perfect mixture: for each link, and in all
N_TRIED = 8  # of the most trusted mixtures, as starts for the partition
RANDOM = 2  # different-links that random pairs count as


def consensus(
    spaces: Sequence[Floats], chunklets: Chunklets, n_groups: int | None, rng: np.random.Generator
) -> Floats:
    """Each row's chance of each cluster. In every space, the linked rows come first."""
    n = len(spaces[0])
    sizes = [min(size, n) for size in ([n_groups] * 4 if n_groups else SIZES)]
    mixtures = [
        posteriors[:size].T
        for space in spaces
        for posteriors, size in zip(
            fit_mixtures(on_leading_axes(space, N_AXES), chunklets, sizes, rng, np.ones(n)),
            sizes,
            strict=True,
        )
    ]
    merits = np.array([_merit(mixture, chunklets) for mixture in mixtures])
    n_links = max(1, len(chunklets.must) + len(chunklets.cannot))
    trust = np.exp((merits - merits.max()) / (1 / (TRUST * n_links) + 1 / MOST_TRUST))
    trust /= trust.sum()
    # The chance that two rows share a cluster is the product of their rows here.
    factor = np.hstack(
        [m * t**0.5 for m, t in zip(mixtures, trust.tolist(), strict=True) if t > 1e-3]
    )
    together = float((factor.mean(axis=0) ** 2).sum())

    best, chances = -np.inf, np.ones((n, 1), np.float32)
    for tried in np.argsort(-trust, kind="stable")[:N_TRIED]:
        found = mixtures[tried].argmax(axis=1)
        for _ in range(3):
            member = (found[:, None] == np.unique(found)).astype(np.float32)
            counts = member.sum(axis=0)
            affinity = factor @ (factor.T @ member) / counts
            paired = float(counts @ counts) / n**2
            agreed = float((affinity * member).sum(axis=0) @ counts) / n**2
            chance = together * paired
            rand_index = (agreed - chance) / ((together + paired) / 2 - chance + 1e-9)
            if rand_index > best:
                best, chances = rand_index, affinity**2
            found = affinity.argmax(axis=1)
    chances /= chances.sum(axis=1, keepdims=True) + 1e-12
    return chances


def _merit(mixture: Floats, chunklets: Chunklets) -> float:
    """How much more often it joins same-linked rows than different-linked ones.

    Random pairs stand in for different-links where there are few.
    """
    joined = [(mixture[a] * mixture[b]).sum() for a, b in (chunklets.must.T, chunklets.cannot.T)]
    chance = (mixture.mean(axis=0) ** 2).sum()
    same = (joined[0] + 0.5) / (len(chunklets.must) + 1)
    return float(same - (joined[1] + RANDOM * chance) / (len(chunklets.cannot) + RANDOM))
