"""Links and labels from another table, matched to a dataset's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.data.label_column import named_sets
from iserca.data.project import Project
from iserca.edits import Edit, Link, Role, Source, Stamp
from iserca.errors import InputError, NoRowsError, listing
from iserca.exchange.export import PREFIX
from iserca.io.reading import read
from iserca.io.typed_columns import find_column
from iserca.io.writers import unescaped
from iserca.progress import Progress, silent
from iserca.table.cells import encoded, loose_positions, meaningful
from iserca.table.columns import columns_with, id_column
from iserca.table.dataset import Dataset

_YES = "yes|y|true|t|1|same|match|must(.?link)?|ja|wahr|oui|vrai|s[ií]|verdadero"
_NO = "no|n|false|f|0|-1|diff(erent)?|cannot(.?link)?|nein|falsch|non|faux|falso"
# Other names for a, b and same. None may turn the meaning of yes around, as "differ" would.
_ENDS = [("a", "b"), ("i", "j"), ("left", "right"), ("first", "second"), ("source", "target")]
_ENDS += [
    (f"{stem}{a}", f"{stem}{b}") for stem in ("row", "item", "column") for a, b in ("ab", "12")
]
_ID_ENDS = [("aid", "bid"), ("ida", "idb"), ("id1", "id2")]
_ANSWER_NAMES = [
    (name,) for name in ("same", "issame", "match", "link", "answer", "type", "column3")
]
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
    """Links if the table has their columns; otherwise labels, matched by id."""
    table = read(path)
    has_ends = _named(table, _ENDS + _ID_ENDS) and _named(table, _ANSWER_NAMES)
    if has_ends or _cells(table, "same"):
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
    rows[-1] = _ABSENT
    return np.asarray(rows[loose_positions(ids, known)])


def _rows_by_number(numbers: pa.Array, n_rows: int) -> Ints:
    digits = pc.struct_field(pc.extract_regex(numbers, r"^(?P<row>\d{1,9})(?:\.0+)?$"), "row")
    rows = digits.cast(pa.int64()).fill_null(_ABSENT).to_numpy()
    return np.where(rows < n_rows, rows, _ABSENT)


def _named(table: Dataset, choices: Sequence[Sequence[str]]) -> pa.Array | None:
    """The cells of the first choice of columns that the table has, one column after another."""
    names = {re.sub(r"[\W_]", "", name.lower()): name for name in table.roles}
    for choice in choices:
        if names.keys() >= set(choice):
            return pa.concat_arrays([_cells(table, names[key]) for key in choice])
    return None


def _answer(cell: str) -> bool | None:
    word = cell.lower().removesuffix(".0")
    return True if re.fullmatch(_YES, word) else False if re.fullmatch(_NO, word) else None


def _links(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> Matched:
    same, column = _named(table, _ANSWER_NAMES), id_column(roles)
    plain, ids = _named(table, _ENDS), _named(table, _ID_ENDS) if column else None
    ends = ids or plain
    if ends is None or same is None:
        names = listing(list(table.roles))
        raise InputError(f"{table.name} needs the columns a, b and same, but has: {names}.")
    rows, meaning = _link_rows(plain, ids, dataset, column)
    a, b = ends[: table.n_rows], ends[table.n_rows :]
    edits, unmatched = [], []
    written = zip(*(cells.fill_null("").to_pylist() for cells in (a, b, same)), strict=True)
    for (first, second), cells in zip(rows.reshape(2, -1).T.tolist(), written, strict=True):
        answer = _answer(cells[2])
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
    stamp = Stamp(table.name, source=Source.IMPORT)
    edits = named_sets(pairs[~is_torn, 0], pairs[~is_torn, 1], labels.to_pylist(), stamp)
    return Matched(tuple(edits), tuple(unmatched))


def _label_column(table: Dataset, key: str) -> str:
    names = list(table.roles)
    others = [name for at, name in enumerate(names) if at != find_column(names, key)]
    found = [name for name in columns_with(table.roles, Role.LABELS, Role.TRUTH) if name in others]
    if not found and len(others) != 1:
        raise InputError(f"{table.name} needs a column 'label'. It has: {listing(names)}.")
    return (found or others)[0]
