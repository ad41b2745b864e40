"""Names for the kinds of array that the library passes around, and helpers that all share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

GroupId = int  # of a group that an edit has declared. It never passes to another group


def lookup(table: NDArray[Any], positions: Ints, default: float) -> NDArray[Any]:
    """The table's values at these positions, and `default` where a position is -1."""
    return np.concatenate([table, np.full(1, default, table.dtype)])[positions]


def translated(keys: Ints, new: Mapping[int, int], default: int = -1) -> Ints:
    """What `new` gives for each key, and `default` for -1 and for a key that it lacks."""
    table = np.full(max(keys.max(initial=0), *new, 0) + 1, default, np.int32)
    table[list(new)] = list(new.values())
    return lookup(table, keys, default)


def unit(vectors: Floats) -> Floats:
    """Of length 1 along the last axis. Zeros stay zeros."""
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)
