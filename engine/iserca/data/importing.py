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
from iserca.data.errors import InputError, NoRowsError, listing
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
_ABSENT, _REPEATED = -1, -2


@dataclass(frozen=True)
class Matched:
    """What a table adds to a project."""

    edits: tuple[Edit, ...]
    unmatched: tuple[str, ...]  # one line for each of its rows that was left out, with the cause
    note: str = ""  # how its rows were matched

    def all_or_error(self, name: str) -> tuple[Edit, ...]:
        """The edits, for a caller with nobody to show the unmatched rows to."""
        if self.unmatched:
            more = f" ({len(self.unmatched) - 1:,} more do not fit.)" * (len(self.unmatched) > 1)
            raise InputError(f"{name}: {self.unmatched[0]}{more}")
        return self.edits


def read_links(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    """A table with the columns a, b and same."""
    try:
        return _links(read(path), dataset, roles)
    except NoRowsError:
        return Matched((), ())


def import_table(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    """Links if the table has a column `same`; otherwise labels, matched by id."""
    table = read(path)
    if find_column(list(table.roles), "same") is not None:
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


def _ends(table: Dataset, suffix: str) -> pa.Array | None:
    """The cells of the column a, then those of b."""
    a, b = (_cells(table, end + suffix) for end in "ab")
    return None if a is None or b is None else pa.concat_arrays([a, b])


def _links(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    same, column = _cells(table, "same"), id_column(roles)
    plain, ids = _ends(table, ""), _ends(table, "_id") if column else None
    ends = ids or plain
    if ends is None or same is None:
        names = listing(list(table.roles))
        raise InputError(f"{table.name} needs the columns a, b and same, but has: {names}.")
    rows, meaning = _link_rows(plain, ids, dataset, column)
    a, b = ends[: table.n_rows], ends[table.n_rows :]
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
    return Matched(tuple(edits), tuple(unmatched), f"Each of a and b is read as {meaning}.")


def _link_rows(
    plain: pa.Array | None, ids: pa.Array | None, dataset: Dataset, column: str | None
) -> tuple[Ints, str]:
    """The rows that the ends of links stand for, and in what way.

    Plain ends are row numbers, unless ids explain more of them. Where both are given, as in our
    own export, ids decide: they still hold when the rows are in another order.
    """
    numbered = _rows_by_number(plain or ids, dataset.n_rows)
    if column:
        rows = _rows_by_id(ids or plain, dataset, column)
        if ids and plain:  # the number tells apart the rows that share an id
            own = meaningful(dataset.values(column)).take(np.maximum(numbered, 0))
            agrees = pc.equal(own.fill_null(""), ids.fill_null(""))
            rows = np.where((rows < 0) & agrees.to_numpy(zero_copy_only=False), numbered, rows)
        if ids or (rows != _ABSENT).sum() > (numbered >= 0).sum():
            return rows, f"a value of {column}"
    return numbered, f"a row number from 0 to {dataset.n_rows - 1}"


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
