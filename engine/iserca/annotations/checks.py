"""Refuses an edit that does not fit the table, with an error that names the fault."""

import numpy as np
from numpy.typing import ArrayLike

from iserca import edits
from iserca.arrays import Ints


def check_edit(edit: edits.Edit, n_rows: int) -> None:
    """Raise a ValueError unless one part of a batch fits a table of `n_rows`."""
    if not isinstance(edit, edits.Edit):
        raise ValueError(f"{edit!r} is not an edit.")
    if isinstance(edit, edits.PairEdit):
        _check_pair(edit.a, edit.b, n_rows)
    given = {field: value for field, value in vars(edit).items() if value is not None}
    for field in given.keys() & {"rows", "seen", "first", "second"}:
        if field == "rows" or given[field].size:
            as_row_numbers(given[field], n_rows)
    for field in given.keys() & {"row", "joins", "stays"}:
        as_row_numbers([given[field]], n_rows)
    for group in (given.get("id"), given.get("group"), *given.get("ids", ())):
        if group is not None and not (isinstance(group, int | np.integer) and 0 <= group < 2**31):
            raise ValueError(f"A group's id is a whole number from 0, not {group!r}.")
    name = given.get("name")
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise ValueError(f"A group's name must be text that is not blank, not {name!r}.")
    match edit:
        case edits.Link(a, b, same) if same not in (True, False):
            raise ValueError(f"The link ({a}, {b}) must be True or False, not {same!r}.")
        case edits.Split(rows, stays) if stays in rows:
            raise ValueError(f"Row {stays} cannot both leave and stay in a split.")
        case edits.AddRows(start, stop) if not 0 <= start < stop <= n_rows:
            raise ValueError(f"Rows {start} up to {stop} are not among the {n_rows} stored.")
        case edits.AddGroup(like=like) if like is not None:
            if like.ndim != 1 or like.dtype.kind not in "iuf" or not np.isfinite(like).all():
                raise ValueError("`like` must be one row of finite numbers.")


def _check_pair(a: int, b: int, n_rows: int) -> None:
    if not (isinstance(a, int | np.integer) and isinstance(b, int | np.integer)):
        raise ValueError(f"The link ({a!r}, {b!r}) must hold whole row numbers.")
    if not (0 <= a < n_rows and 0 <= b < n_rows):
        raise ValueError(f"The link ({a}, {b}) is outside rows 0 to {n_rows - 1}.")
    if a == b:
        raise ValueError(f"The link ({a}, {b}) joins a row to itself.")


def as_row_numbers(rows: ArrayLike, n_rows: int) -> Ints:
    """Validated row numbers."""
    given = np.asarray(rows)
    if given.ndim != 1 or not given.size or given.dtype.kind not in "iu":
        raise ValueError("Rows must be a list of one or more whole row numbers.")
    for row in (given.min(), given.max()):
        if not 0 <= row < n_rows:
            raise ValueError(f"Row {row} is outside rows 0 to {n_rows - 1}.")
    return given
