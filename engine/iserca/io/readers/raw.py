"""What every reader returns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from iserca.edits import Role
from iserca.table.cells import value_text
from iserca.table.limits import batch_rows


@dataclass(frozen=True)
class RawRows:
    """Neighboring rows."""

    columns: list[pa.Array]
    done: float | None = None  # the fraction of the file that has been read
    thumbnails: pa.Array | None = None  # from readers that have the pictures themselves


@dataclass
class RawTable:
    """A table that is about to be read, batch by batch."""

    names: list[str]  # as written; empty where the file gives none
    batches: Iterable[RawRows]
    size: tuple[int, int] = (0, 0)  # at least this many rows, and values in a row
    notes: list[str] = field(default_factory=list)  # may grow while batches are read
    skipped: list[str] = field(default_factory=list)  # likewise
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    image_shape: tuple[int, ...] | None = None
    folder: Path | None = None  # where paths in cells start
    file_column: str | None = None  # if each row is a file in that folder
    roles: dict[str, Role] = field(default_factory=dict)  # those that need no guessing
    nominal: set[str] = field(default_factory=set)  # categories, even if written as numbers
    beside: bool = False  # the last column is embeddings from another file
    reading: dict[str, Any] = field(default_factory=dict)  # the options in effect
    head: list[list[str]] = field(default_factory=list)  # the first rows as written
    is_matrix: bool = False  # all its numbers are measurements, unless `roles` says otherwise


def column_of(values: Sequence[object]) -> pa.Array:
    """Python values in the type that they share, or else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        try:
            column = pa.array(values)
            if kinds != {list} or not re.search("struct|string", str(column.type)):
                return column
        except (pa.ArrowException, OverflowError):  # lists that mix types, or huge numbers
            pass
    return pa.array([value_text(value) for value in values], pa.string())


def batched(
    rows: Iterable[Sequence[object]], width: int, n_rows: int, values: int = 0
) -> Iterator[RawRows]:
    """Batches of about `n_rows` rows in all. Short rows are padded, and long ones cut.

    `values` is how many a row holds, if its cells are lists.
    """
    rows, done = iter(rows), 0
    while some := list(islice(rows, batch_rows(max(width, values)))):
        columns = [column_of(values) for values in islice(zip_longest(*some), width)]
        done += len(some)
        yield RawRows(
            columns + [pa.nulls(len(some))] * (width - len(columns)), done / max(n_rows, done)
        )


def unique_names(written: list[str]) -> list[str]:
    names = [name.strip() or f"column {at + 1}" for at, name in enumerate(written)]
    taken, seen = set(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[at] = f"{name} ({seen[name]})"
    return names
