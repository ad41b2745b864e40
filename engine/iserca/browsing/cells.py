"""Whole columns in memory, to search and sort by."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Ints
from iserca.session.session import Session
from iserca.table.cells import as_text
from iserca.table.columns import Kind

_KEPT_COLUMNS = 8


class Cells:
    """Good for as long as the project's rows stay the same."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.text = lru_cache(_KEPT_COLUMNS)(self._read_text)
        self.numbers = lru_cache(_KEPT_COLUMNS)(lambda name: session.dataset.numbers(name))
        self._ranks = lru_cache(_KEPT_COLUMNS)(self._rank)

    def is_number(self, name: str) -> bool:
        return self.session.dataset.column(name).kind == Kind.NUMBER

    def sort_values(self, name: str) -> Floats:
        """Numbers in the order of a column's cells, with NaN for the empty ones."""
        return self.numbers(name) if self.is_number(name) else self._ranks(name)

    def _read_text(self, name: str) -> pa.Array:
        return as_text(self.session.dataset.values(name)).fill_null("")

    def _rank(self, name: str) -> Floats:
        cells = pc.utf8_lower(self.text(name)).cast(pa.large_binary())
        # Arrow sorts twice as fast what NumPy has first put in order by eight bytes.
        padded = pc.binary_replace_slice(pc.binary_slice(cells, 0, 8), 8, 8, bytes(8))
        heads = np.frombuffer(pc.binary_slice(padded, 0, 8).buffers()[2], ">u8", len(cells))
        order = np.argsort(heads.astype(np.uint64))
        ranks = np.empty(len(cells))
        ranks[order[pc.sort_indices(cells.take(order)).to_numpy()]] = np.arange(len(cells))
        return np.where(heads == 0, np.nan, ranks)


def sorted_by(rows: Ints, values: Floats | Ints, descending: bool) -> Ints:
    """`values` has one for each of the project's rows. NaN comes last either way."""
    own = values[rows].astype(np.float64)
    return rows[np.argsort(np.nan_to_num(-own if descending else own, nan=np.inf))]
