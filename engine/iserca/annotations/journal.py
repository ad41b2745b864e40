"""Notes each change of a table, so that undo costs no more than the edit did."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iserca.arrays import Ints


class Journal:
    def __init__(self) -> None:
        self._steps: list[list[tuple[Any, Any, Any]]] = []  # (table, key, its earlier value)

    def begin(self) -> None:
        self._steps.append([])

    def set(self, array: NDArray[Any], rows: Ints, values: ArrayLike) -> None:
        self._steps[-1].append((array, rows, array[rows]))
        array[rows] = values

    def put(self, table: dict[Any, Any], key: object, value: object) -> None:
        """A value of None removes the key."""
        self._steps[-1].append((table, key, table.get(key)))
        _store(table, key, value)

    def roll_back(self) -> None:
        """Take back all changes since the latest `begin`."""
        for change in reversed(self._steps.pop()):
            _store(*change)


def _store(table: Any, key: Any, value: object) -> None:
    if value is not None or isinstance(table, np.ndarray):
        table[key] = value
    else:
        table.pop(key, None)
