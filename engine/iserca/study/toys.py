"""Generated data for the lessons, in which one idea is plain to see."""

import numpy as np

from iserca.arrays import Floats, Ints


def parallel_clouds() -> tuple[Floats, Ints, list[str]]:
    """Three long, thin clouds side by side: the direction that parts them varies least."""
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.arange(72) % 3)
    along = rng.uniform(-9, 9, len(kinds))
    across = kinds - 1 + 0.1 * rng.standard_normal(len(kinds))
    return np.c_[along - across, along + across] + 50, kinds, ["length", "width"]


def buried_columns() -> tuple[Floats, Ints, list[str]]:
    """Three kinds that differ only in sensors 7, 16 and 23 of 30."""
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.arange(300) % 3)
    X = rng.standard_normal((len(kinds), 30))
    X[:, [6, 15, 22]] += 3 * np.eye(3)[kinds]
    return X, kinds, [f"sensor {at + 1}" for at in range(30)]


TOYS = {"clouds": parallel_clouds, "sensors": buried_columns}
