"""Generated data for the lessons, in which one idea is plain to see."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.io.reading import from_arrays
from iserca.table.dataset import Dataset


def parallel_clouds() -> tuple[Floats, Ints, list[str]]:
    """Three long, thin clouds side by side: the direction that parts them varies least."""
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.arange(90) % 3)
    along = rng.uniform(-20, 20, len(kinds))
    across = 0.8 * (kinds - 1) + 0.07 * rng.standard_normal(len(kinds))
    return np.c_[along - across, along + across] + 50, kinds, ["length", "width"]


def buried_columns() -> tuple[Floats, Ints, list[str]]:
    """Three kinds that differ only in sensors 7, 16 and 23 of 30."""
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.arange(300) % 3)
    X = rng.standard_normal((len(kinds), 30))
    X[:, [6, 15, 22]] += 3 * np.eye(3)[kinds]
    return X, kinds, [f"sensor {at + 1}" for at in range(30)]


TOYS = {"clouds": parallel_clouds, "sensors": buried_columns}


def load_toy(name: str) -> Dataset:
    X, kinds, columns = TOYS[name]()
    title = f"{name.capitalize()} (generated)"
    return from_arrays(
        title,
        X.round(2),
        columns,
        {"kind": np.array(["alpha", "beta", "gamma"])[kinds]},
        truth="kind",
    )
