"""How well two people agree on the rows that both labeled."""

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
