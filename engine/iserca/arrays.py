"""Names for the kinds of array that the library passes around, and a lookup between them."""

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
