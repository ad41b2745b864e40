"""Finds the rows of a dataset that another table speaks of: by cells, by id or by number."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.edits import Role
from iserca.errors import InputError, listing
from iserca.io.typed_columns import find_column
from iserca.table.cells import encoded, loose_positions, meaningful
from iserca.table.columns import LEARNED_FROM, columns_with, id_column
from iserca.table.dataset import Dataset
from iserca.table.twins import NO_TWIN, Twins

ABSENT, REPEATED = NO_TWIN, -2  # in place of a row


class RowFinder:
    """Recognizes rows by the cells that are learned from. Other cells tell equal rows apart."""

    def __init__(self, dataset: Dataset, roles: dict[str, Role], columns: Sequence[str]) -> None:
        """`columns` are those of the other table."""
        learned = [name for name in columns_with(roles, *LEARNED_FROM) if name in columns]
        ids, others = (
            [name for name in columns_with(roles, role) if name in columns]
            for role in (Role.ID, Role.IGNORE)
        )
        self._exact = Twins(dataset, learned + (ids or others))
        self._renumbered = Twins(dataset, learned, unique=True) if ids or others else None
        self._is_found = np.zeros(dataset.n_rows + 1, bool)

    def find(self, table: Dataset) -> Ints:
        """The dataset's row for each row of the table, or of its next chunk; or ABSENT."""
        rows = self._exact.find(table)
        self._is_found[rows] = True
        if self._renumbered and (rows == ABSENT).any():
            alike = self._renumbered.find(table)
            rows = np.where((rows == ABSENT) & ~self._is_found[alike], alike, rows)
        return rows


def match_rows(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> tuple[Ints, str, str]:
    """Each of the table's rows in the dataset; the table's column that names them; and the way."""
    column = id_column(roles)
    if column and (ids := cells_of(table, column)) is not None:
        key, rows, way = column, rows_by_id(ids, dataset, column), f"a value of {column}"
    elif (ids := cells_of(table, "row")) is not None:
        key, rows, way = "row", rows_by_number(ids, dataset.n_rows), "a row's number"
    else:
        key, rows, way = "", np.full(table.n_rows, ABSENT), "in this project"
    learned = columns_with(roles, *LEARNED_FROM)
    is_comparable = Role.PICTURE not in roles.values() or table.has_pictures or not key
    if learned and is_comparable and table.positions.keys() >= set(learned):
        twins = RowFinder(dataset, roles, list(table.roles)).find(table)
        # Ids that start anew in each file would put labels on other rows. Those that mostly
        # agree with the cells also find the rows in which someone mended a cell.
        if 2 * np.count_nonzero((rows == twins) & (rows >= 0)) > np.count_nonzero(rows >= 0):
            return np.where(rows >= 0, rows, np.where(twins >= 0, twins, rows)), key, way
        return twins, "", "in this project"
    if not key:
        wanted = f"the column {column or 'row'!r}, or those that are learned from"
        raise InputError(
            f"To match rows, {table.name} needs {wanted}: {listing(learned)}. "
            f"It has: {listing(list(table.roles))}."
        )
    return rows, key, way


def cells_of(table: Dataset, name: str) -> pa.Array | None:
    """The text of a column with about this name."""
    at = find_column(list(table.roles), name)
    return None if at is None else meaningful(table.values(table.columns[at].name))


def rows_by_id(ids: pa.Array, dataset: Dataset, column: str) -> Ints:
    """The row of each id, or ABSENT or REPEATED."""
    codes, known = encoded(dataset.values(column))
    rows = np.full(len(known) + 1, ABSENT)
    rows[codes] = np.arange(len(codes))
    rows[np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)] = REPEATED
    rows[-1] = ABSENT
    return np.asarray(rows[loose_positions(ids, known)])


def rows_by_number(numbers: pa.Array, n_rows: int) -> Ints:
    digits = pc.struct_field(pc.extract_regex(numbers, r"^(?P<row>\d{1,9})(?:\.0+)?$"), "row")
    rows = digits.cast(pa.int64()).fill_null(ABSENT).to_numpy()
    return np.where(rows < n_rows, rows, ABSENT)


def fault(written: str, row: int, way: str) -> str:
    return f"{written} " + ("names several rows" if row == REPEATED else f"is not {way}")
