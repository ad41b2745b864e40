"""Recognizes a dataset's rows in another table by their cells, whatever the order or format."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from iserca.arrays import Ints, lookup
from iserca.edits import Role
from iserca.table.cells import encoded, loose_positions
from iserca.table.columns import Kind
from iserca.table.dataset import THUMBNAILS, Dataset
from iserca.table.vectors import vector_rows

NO_TWIN = -1
_BITS = 36  # of a number that are compared: spreadsheets round away the last few
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing


class Twins:
    """Pairs each row with at most one other, so the third copy of a row finds the third copy.

    With `unique`, rows whose cells occur twice in the dataset are never found. Nor are any that
    are not `among` the given rows.
    """

    def __init__(
        self,
        dataset: Dataset,
        columns: Sequence[str],
        unique: bool = False,
        among: Ints | None = None,
    ) -> None:
        self._dataset, self._columns = dataset, columns
        self._texts: dict[str, pa.Array] = {}  # the dataset's distinct cells, by column
        self._own = self._digests(dataset)
        self._free = np.argsort(self._own, kind="stable")  # rows without a twin so far
        if among is not None:
            self._free = self._free[np.isin(self._free, among)]
        if unique:
            _, first, counts = np.unique(self._own, return_index=True, return_counts=True)
            self._free = first[counts == 1]

    def find(self, other: Dataset) -> Ints:
        """For each row of a table with these columns, or of its next chunk: its twin or NO_TWIN."""
        wanted, free = self._digests(other), self._own[self._free]
        order = np.argsort(wanted, kind="stable")
        wanted = wanted[order]
        copy = np.arange(len(wanted)) - np.searchsorted(wanted, wanted)
        at = np.searchsorted(free, wanted) + copy
        is_found = at < np.searchsorted(free, wanted, "right")
        twins = np.full(len(wanted), NO_TWIN)
        twins[order[is_found]] = self._free[at[is_found]]
        self._free = np.delete(self._free, at[is_found])
        return twins

    def chance_of_a_twin(self) -> float:
        """For a fresh row from the same source, by Good and Turing's estimate."""
        counts = np.unique(self._own[self._free], return_counts=True)[1]
        return float(1 - (counts == 1).sum() / (counts.sum() + 1))

    def are_equal(self, twins: Ints, rows: Ints) -> bool:
        """Whether what `find` gave has the cells of these rows, one by one."""
        return bool((twins != NO_TWIN).all() and (self._own[twins] == self._own[rows]).all())

    def _digests(self, table: Dataset) -> NDArray[np.uint64]:
        digests = np.zeros(table.n_rows, np.uint64)
        for name in self._columns:
            digests = (digests ^ self._codes(table, name).astype(np.uint64)) * _MIXER
            digests ^= digests >> np.uint64(32)
        return digests

    def _codes(self, table: Dataset, name: str) -> Ints:
        """Equal for equal cells."""
        own = self._dataset.column(name)
        if own.kind == Kind.PICTURE and table.has_pictures:
            pieces = table.store.pieces(THUMBNAILS, 0, table.n_rows)
            return np.array([hash(picture) for piece in pieces for picture in piece.to_pylist()])
        if own.kind == Kind.VECTOR:
            blocks = (vector_rows(piece, own.width).astype("f4") for piece in table.pieces(name))
            return np.array([hash(vector.tobytes()) for block in blocks for vector in block])
        if own.kind == Kind.NUMBER and own.role != Role.ID:  # a long id needs all its digits
            values = np.fmin(table.numbers(name), np.inf) + 0.0  # one form for NaN, and one for 0
            if pa.types.is_float32(self._dataset.values(name, 0, 1).type):
                values = values.astype(np.float32).astype(np.float64)
            fraction, exponent = np.frexp(values)
            rounded = np.ldexp(np.rint(np.ldexp(fraction, _BITS)), exponent - _BITS)
            return np.where(values == np.rint(values), values, rounded).view(np.int64)
        codes, distinct = encoded(table.values(name))
        known = loose_positions(distinct, self._texts.setdefault(name, distinct))
        return lookup(known, codes, -2)  # -2 for a missing cell, and -1 for a new one
