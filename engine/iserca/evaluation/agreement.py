"""How well two labelings of the same rows agree."""

import numpy as np

from iserca.arrays import Ints


def cohen_kappa(first: Ints, second: Ints) -> float:
    """Agreement beyond chance: 1 is perfect, and 0 is chance. NaN with fewer than two labels."""
    labels, codes = np.unique([first, second], return_inverse=True)
    if len(labels) < 2:
        return float("nan")
    shares = [np.bincount(each, minlength=len(labels)) / len(each) for each in codes.reshape(2, -1)]
    chance = shares[0] @ shares[1]
    return float((np.mean(first == second) - chance) / (1 - chance))


def adjusted_rand(first: Ints, second: Ints) -> float:
    """The adjusted Rand index. scikit-learn's would cost a worker a second and 80 MB."""

    def pairs_within(groups: Ints) -> float:
        sizes = np.unique(groups, return_counts=True)[1]
        return float(sizes @ (sizes - 1)) / 2

    a, b = pairs_within(first), pairs_within(second)
    both = pairs_within(first.astype(np.int64) * (int(second.max()) + 2) + second)
    chance = a * b / pairs_within(np.zeros_like(first))
    return 1.0 if a == b == both else (both - chance) / ((a + b) / 2 - chance)
