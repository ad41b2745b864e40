"""Links and labels from another table, matched to a dataset's rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.data.building import find_column
from iserca.data.cells import encoded, meaningful
from iserca.data.columns import Kind, columns_with, id_column
from iserca.data.dataset import Dataset
from iserca.data.errors import InputError, listing
from iserca.data.export import PREFIX
from iserca.data.labels import named_sets
from iserca.data.progress import Progress, silent
from iserca.data.project import Project
from iserca.data.reading import read
from iserca.data.writers import unescaped
from iserca.edits import Edit, Link, Role

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "same", "must"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "-1", "different", "cannot"), False
)
_LINK_COLUMNS = ("a", "b", "same")
_ABSENT, _REPEATED = -1, -2


@dataclass(frozen=True)
class Matched:
    """What a table adds to a project."""

    edits: tuple[Edit, ...]
    unmatched: tuple[str, ...]  # one line for each of its rows that was left out, with the cause

    def all_or_error(self, name: str) -> tuple[Edit, ...]:
        """The edits, for a caller with nobody to show the unmatched rows to."""
        if self.unmatched:
            more = f" ({len(self.unmatched) - 1:,} more do not fit.)" * (len(self.unmatched) > 1)
            raise InputError(f"{name}: {self.unmatched[0]}{more}")
        return self.edits


def read_links(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    """A table with the columns a, b and same."""
    return _links(read(path), dataset, roles)


def import_table(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    """Links if the table has the columns a, b and same; otherwise labels, matched by id."""
    table = read(path)
    if all(find_column(list(table.roles), name) is not None for name in _LINK_COLUMNS):
        return _links(table, dataset, roles)
    return _labels(table, dataset, roles)


def import_into(
    project_path: Path | str, path: Path | str, roles: dict[str, Role], progress: Progress = silent
) -> Matched:
    """`import_table` as a slow job."""
    progress(f"Reading {Path(path).name}", None)
    with Project.open(project_path, read_only=True) as project:
        return import_table(path, project.dataset, roles)


def _cells(table: Dataset, name: str) -> pa.Array | None:
    at = find_column(list(table.roles), name)
    return None if at is None else unescaped(meaningful(table.values(table.columns[at].name)))


def _rows_by_id(ids: pa.Array, dataset: Dataset, column: str) -> Ints:
    """The row of each id, or _ABSENT or _REPEATED."""
    codes, known = encoded(dataset.values(column))
    rows = np.full(len(known) + 1, _ABSENT)
    rows[codes] = np.arange(len(codes))
    rows[np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)] = _REPEATED
    found = pc.index_in(ids, known)
    if dataset.column(column).kind == Kind.NUMBER:  # a spreadsheet turns 007 into 7, pandas 7.0
        bare = [pc.replace_substring_regex(t, r"^0*(\d+)(\.0+)?$", r"\1") for t in (ids, known)]
        if len(pc.unique(bare[1])) == len(known):
            found = pc.coalesce(found, pc.index_in(*bare))
    rows[-1] = _ABSENT
    return np.asarray(rows[found.fill_null(-1).to_numpy()])


def _rows_by_number(numbers: pa.Array, n_rows: int) -> Ints:
    digits = pc.struct_field(pc.extract_regex(numbers, r"^(?P<row>\d{1,9})(?:\.0+)?$"), "row")
    rows = digits.cast(pa.int64()).fill_null(_ABSENT).to_numpy()
    return np.where(rows < n_rows, rows, _ABSENT)


def _links(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    a, b, same = (_cells(table, name) for name in _LINK_COLUMNS)
    if a is None or b is None or same is None:
        names = listing(list(table.roles))
        raise InputError(f"{table.name} needs the columns a, b and same, but has: {names}.")
    rows, meaning = _link_ends(table, pa.concat_arrays([a, b]), dataset, roles)
    edits, unmatched = [], []
    written = zip(*(cells.fill_null("").to_pylist() for cells in (a, b, same)), strict=True)
    for (first, second), cells in zip(rows.reshape(2, -1).T.tolist(), written, strict=True):
        answer = _ANSWERS.get(cells[2].lower().removesuffix(".0"))
        if min(first, second) < 0:
            fault = _fault(cells[first >= 0], second if first >= 0 else first, meaning)
        elif first == second:
            fault = "it joins a row to itself"
        elif answer is None:
            fault = f"{cells[2]!r} is neither yes nor no"
        else:
            edits.append(Link(first, second, answer))
            continue
        unmatched.append(f"The link ({cells[0]}, {cells[1]}): {fault}.")
    return Matched(tuple(edits), tuple(unmatched))


def _link_ends(
    table: Dataset, ends: pa.Array, dataset: Dataset, roles: dict[str, Role]
) -> tuple[Ints, str]:
    """The rows that the cells of a and b stand for, and in what way."""
    by_number = _rows_by_number(ends, dataset.n_rows), f"a row from 0 to {dataset.n_rows - 1}"
    column = id_column(roles)
    if column is None:
        return by_number
    # Our own export gives the ids too, which still hold when the rows are in another order.
    ids = [_cells(table, f"{end}_id") for end in "ab"]
    if all(cells is not None for cells in ids):
        rows = _rows_by_id(pa.concat_arrays(ids), dataset, column)
        own = meaningful(dataset.values(column)).take(np.maximum(by_number[0], 0))
        agrees = pc.equal(own, pa.concat_arrays(ids)).fill_null(False).to_numpy(False)
        rows = np.where((rows == _REPEATED) & agrees, by_number[0], rows)
        return rows, f"a row whose {column} is here"
    by_id = _rows_by_id(ends, dataset, column), f"a value of {column}"
    is_better = (by_id[0] != _ABSENT).sum() > (by_number[0] >= 0).sum()
    return by_id if is_better else by_number


def _fault(written: str, row: int, meaning: str) -> str:
    return f"{written!r} " + ("names several rows" if row == _REPEATED else f"is not {meaning}")


def _labels(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    column = id_column(roles)
    ids = _cells(table, column) if column else None
    if column and ids is not None:
        key, rows, meaning = column, _rows_by_id(ids, dataset, column), f"a value of {column}"
    elif (ids := _cells(table, "row")) is not None:
        key, rows, meaning = "row", _rows_by_number(ids, dataset.n_rows), "a row's number"
    else:
        wanted = f"{column!r} or 'row'" if column else "'row', or this project an id column"
        names = listing(list(table.roles))
        raise InputError(f"To match rows, {table.name} needs a column {wanted}. It has: {names}.")
    prefix = PREFIX if f"{PREFIX}label" in table.positions else ""
    codes, labels = encoded(
        _cells(table, f"{prefix}label") or _cells(table, _label_column(table, key))
    )
    if (origin := _cells(table, f"{prefix}origin")) is not None:
        is_guess = pc.equal(origin, "predicted").fill_null(False).to_numpy(zero_copy_only=False)
        codes = np.where(is_guess, -1, codes)  # a model's guesses are not someone's labels
    unmatched = [
        f"{_fault(ids[at].as_py() or '', rows[at], meaning)}."
        for at in np.flatnonzero((rows < 0) & (codes >= 0))
    ]
    pairs = np.unique(np.column_stack([rows, codes])[(rows >= 0) & (codes >= 0)], axis=0)
    is_torn = np.bincount(pairs[:, 0])[pairs[:, 0]] > 1
    for row in np.unique(pairs[is_torn, 0]):
        unmatched.append(f"{ids[(rows == row).argmax()].as_py()!r} has several labels.")
    edits = named_sets(pairs[~is_torn, 0], pairs[~is_torn, 1], labels.to_pylist())
    return Matched(tuple(edits), tuple(unmatched))


def _label_column(table: Dataset, key: str) -> str:
    names = list(table.roles)
    others = [name for at, name in enumerate(names) if at != find_column(names, key)]
    found = [name for name in columns_with(table.roles, Role.LABELS, Role.TRUTH) if name in others]
    if not found and len(others) != 1:
        raise InputError(f"{table.name} needs a column 'label'. It has: {listing(names)}.")
    return (found or others)[0]
