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

    def _read_text(self, name: str) -> pa.DictionaryArray:
        """In lower case, with each distinct text once."""
        cells = pc.dictionary_encode(as_text(self.session.dataset.values(name)).fill_null(""))
        return pa.DictionaryArray.from_arrays(cells.indices, pc.utf8_lower(cells.dictionary))

    def _rank(self, name: str) -> Floats:
        cells = self.text(name)
        ranks = np.empty(len(cells.dictionary))
        ranks[pc.sort_indices(cells.dictionary).to_numpy()] = np.arange(len(ranks))
        ranks[pc.binary_length(cells.dictionary).to_numpy() == 0] = np.nan
        return np.asarray(ranks[cells.indices.to_numpy()])


def sorted_by(rows: Ints, values: Floats | Ints, descending: bool) -> Ints:
    """`values` has one for each of the project's rows. NaN comes last either way."""
    own = values[rows].astype(np.float64)
    return rows[np.argsort(np.nan_to_num(-own if descending else own, nan=np.inf))]
