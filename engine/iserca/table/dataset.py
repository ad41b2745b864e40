"""A table as it was read, whose cells stay in a store until they are asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from iserca.arrays import Floats, Ints
from iserca.edits import Role
from iserca.errors import InputError, counted, listing
from iserca.table.cells import as_text, encoded, plain_numbers
from iserca.table.classes import class_codes
from iserca.table.columns import LEARNED_FROM, Column, Kind, columns_with
from iserca.table.store import Store
from iserca.table.thumbnails import Pixels, decode

THUMBNAILS = "thumbnails"


def cells_key(position: int) -> str:
    return f"cells/{position}"


def numbers_key(position: int) -> str:
    return f"numbers/{position}"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows count from 0, in the file's order."""

    store: Store
    name: str
    n_rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what was done to rows and cells
    sheets: tuple[str, ...] = ()  # the other tables that the file offers, and this one
    sheet: str | None = None
    image_shape: tuple[int, ...] | None = None  # if the common-scale columns are pixels
    skipped: tuple[str, ...] = ()  # files that could not be read, each with the cause
    sources: tuple[str, ...] = ()  # the paths that were read
    folder: str | None = None  # where the paths of pictures or text files start
    decimal: str | None = None  # the decimal mark that the file's numbers show
    embeddings_beside: bool = False  # the last column came from an NPY file beside the table
    file_column: str | None = None  # the column of paths that start at `folder`
    offered: tuple[str, ...] = ()  # ignored columns that could be features
    given: dict[str, Any] = field(default_factory=dict)  # the read options that a person set
    reading: dict[str, Any] = field(default_factory=dict)  # those that apply, set or guessed

    @property
    def separator(self) -> str | None:
        """The name of what stands between the cells of a text file."""
        return self.reading.get("separator")

    @property
    def roles(self) -> dict[str, Role]:
        """The guessed role of each column."""
        return {column.name: column.role for column in self.columns}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def position(self, name: str) -> int:
        if name not in self.positions:
            names = listing(list(self.positions))
            raise InputError(f"{self.name} has no column {name!r}. Its columns are: {names}.")
        return self.positions[name]

    def column(self, name: str) -> Column:
        return self.columns[self.position(name)]

    @property
    def remarks(self) -> list[str]:
        """The notes, and a line for each thing that could not be read."""
        return [*self.notes, *(f"Could not read {line}" for line in self.skipped)]

    def summary(self, roles: dict[str, Role] | None = None) -> str:
        """One line that says what was read, and how it is used."""
        roles = roles or self.roles
        used = [self.column(name) for name in columns_with(roles, *LEARNED_FROM)]
        features = sum(roles[c.name] == Role.FEATURE and c.kind != Kind.VECTOR for c in used)
        noun = "picture" if Role.PICTURE in roles.values() else "row"
        parts = [counted(self.n_rows, noun)] + [counted(features, "feature")] * (features > 0)
        parts += [f"embedding: {c.name}" for c in used if c.kind == Kind.VECTOR]
        for role in (Role.TEXT, Role.LABELS, Role.TRUTH):
            if names := columns_with(roles, role):
                parts.append(f"{role}: {listing(names)}")
        if missing := sum(column.missing for column in used):
            parts.append(counted(missing, "missing cell"))
        counts = Counter(roles.values())
        if unused := counts[Role.IGNORE] + counts[Role.ID]:
            parts.append(f"{counted(unused, 'column')} not learned from")
        if self.skipped:
            parts.append(counted(len(self.skipped), "unreadable file"))
        sheet = f" ({self.sheet})" if len(self.sheets) > 1 else ""
        return f"{self.name}{sheet}: {', '.join(parts)}"

    def values(self, name: str, start: int = 0, stop: int | None = None) -> pa.Array:
        """A column's cells in the type that the file gave them."""
        stop = self.n_rows if stop is None else min(stop, self.n_rows)
        return self.store.read(cells_key(self.position(name)), start, stop)

    def pieces(self, name: str) -> Iterator[pa.Array]:
        """The same, a few rows at a time."""
        return self.store.pieces(cells_key(self.position(name)), 0, self.n_rows)

    def cells(self, rows: Iterable[int], names: Sequence[str] | None = None) -> list[list[str]]:
        """The text of some rows, as the user wrote it."""
        positions = range(len(self.columns)) if names is None else map(self.position, names)
        keys = [cells_key(position) for position in positions]
        return [
            [as_text(self.store.value(key, row))[0].as_py() or "" for key in keys]
            for row in self._checked(rows)
        ]

    def numbers(self, name: str, start: int = 0, stop: int | None = None) -> Floats:
        """A column's numbers, with NaN where a cell is missing or is no finite number."""
        key = numbers_key(self.position(name))
        stop = self.n_rows if stop is None else min(stop, self.n_rows)
        if self.store.length(key) >= self.n_rows:
            cells = self.store.read(key, start, stop)
        elif self.column(name).kind != Kind.NUMBER:
            return np.full(stop - start, np.nan)
        else:  # plain numbers are quick to parse, so they are not stored twice
            cells = self.values(name, start, stop)
        if (values := plain_numbers(cells)) is None:
            raise InputError(f"The project is damaged: the numbers of {name!r} are missing.")
        return np.where(np.isfinite(values), values, np.nan)

    def categories(self, name: str) -> tuple[Ints, list[str]]:
        """A code for each row (-1 where missing), and the names that the codes stand for."""
        codes, distinct = encoded(self.values(name))
        return codes, distinct.to_pylist()

    def classes(self, name: str) -> tuple[Ints, list[str]]:
        """The same for a column of labels or the truth, with -1 for a row without a class."""
        return class_codes(self.values(name), self.column(name).has_blanks)

    @cached_property
    def has_pictures(self) -> bool:
        return self.store.length(THUMBNAILS) >= self.n_rows

    def pictures(self, rows: Iterable[int], side: int | None = None) -> list[Pixels] | None:
        """Thumbnails, (h, w) or (h, w, 3). It is quicker to ask for a smaller longest `side`."""
        if not self.has_pictures:
            return None
        stored = (self.store.value(THUMBNAILS, row)[0].as_py() for row in self._checked(rows))
        return [np.asarray(decode(data, side)) for data in stored]

    @property
    def picture_column(self) -> str | None:
        return next((column.name for column in self.columns if column.kind == Kind.PICTURE), None)

    def original_picture(self, row: int) -> Path | None:
        """The file that a row's thumbnail was made from, if it is still there."""
        return self.original_file(row) if self.picture_column else None

    def original_file(self, row: int) -> Path | None:
        """The same for a picture or a text."""
        if self.file_column is None or self.folder is None:
            return None
        return located(Path(self.folder), self.cells([row], [self.file_column])[0][0])

    def _checked(self, rows: Iterable[int]) -> list[int]:
        checked = [int(row) for row in rows]
        if checked and not 0 <= min(checked) <= max(checked) < self.n_rows:
            raise IndexError(f"Rows run from 0 to {self.n_rows - 1}.")
        return checked


def located(folder: Path, written: str) -> Path | None:
    """The file that a cell names, written on any system, or None if there is none."""
    written = written.strip().replace("\\", "/")
    if written.startswith("//") and not (folder / written).is_relative_to(folder):
        return None  # merely looking at a network path sends Windows credentials to its host
    spellings = (written, normalize("NFC", written), normalize("NFD", written))  # macOS has NFD
    try:
        return next((folder / one for one in spellings if (folder / one).is_file()), None)
    except OSError:
        return None
