"""Finds the truth under another name: as codes, or as one column of 0 and 1 for each class."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.edits import Role
from iserca.errors import listing
from iserca.table.cells import as_text, encoded
from iserca.table.columns import MANY, Column
from iserca.table.dataset import cells_key
from iserca.table.store import Store

_FEWEST_AGREEING = 20  # rows beyond each class's first; fewer may agree by chance
_GLANCE = 200  # rows that rule out most columns


def without_copies_of_truth(
    columns: list[Column], store: Store, n_rows: int
) -> tuple[list[Column], list[str]]:
    """The columns, with such features ignored, and a note if there were any."""
    truth_at = next((at for at, column in enumerate(columns) if column.role == Role.TRUTH), None)
    if truth_at is None:
        return columns, []
    truth = columns[truth_at]
    if not 2 <= truth.distinct <= min(MANY, n_rows - truth.missing - _FEWEST_AGREEING):
        return columns, []

    classes = encoded(store.read(cells_key(truth_at), 0, n_rows))[0]

    def is_copy(at: int, column: Column) -> bool:
        # A trait that only one class has, such as feathers, is a fair feature: the name tells.
        is_dummy = column.distinct == 2 and column.name.lower().startswith(truth.name.lower())
        is_like = column.distinct == truth.distinct and column.missing <= truth.missing
        if column.role != Role.FEATURE or not (is_dummy or is_like):
            return False
        stops = sorted({min(_GLANCE, n_rows), n_rows})
        return all(_determines(classes[:n], store.read(cells_key(at), 0, n)) for n in stops)

    copies = [column.name for at, column in enumerate(columns) if is_copy(at, column)]
    note = f"Not learned from, because a copy of the truth {truth.name}: {listing(copies)}."
    kept = [replace(c, role=Role.IGNORE) if c.name in copies else c for c in columns]
    return kept, [note] * bool(copies)


def _determines(classes: Ints, cells: pa.Array) -> bool:
    """Whether all rows of a class have one value."""
    values = pc.dictionary_encode(as_text(cells)).indices.fill_null(-1).to_numpy()
    value_of = np.empty(classes.max() + 2, values.dtype)
    value_of[classes] = values
    return bool((value_of[classes] == values)[classes >= 0].all())
