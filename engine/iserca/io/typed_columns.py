"""From a reader's cells to a dataset."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa

from iserca.edits import Role
from iserca.errors import InputError, NoRowsError, counted, listing
from iserca.io.guessing.copies import without_copies_of_truth
from iserca.io.guessing.describing import Profile, describe, profile_words, settle_decimal_mark
from iserca.io.guessing.roles import find_common_scale, guess_roles
from iserca.io.options import ReadOptions
from iserca.io.pictures import add_thumbnails
from iserca.io.readers.raw import RawTable
from iserca.progress import Progress
from iserca.table.columns import LEARNED_FROM, Column, Kind
from iserca.table.dataset import THUMBNAILS, Dataset, cells_key
from iserca.table.limits import check_size
from iserca.table.store import Store

_THREADS = 2  # each holds a whole column, and Arrow parses without Python's lock
_THREADED_ROWS = 20_000  # shorter columns are mostly Python's work


def build_dataset(
    name: str, source: RawTable, options: ReadOptions, progress: Progress, store: Store
) -> Dataset:
    """Drain a source into a store, then decide what each column is and is for."""
    n_rows = _store_cells(name, source, progress, store)
    names = unique_names(source.names)
    profiles = _profiles(store, names, source.nominal, n_rows, progress)
    profiles = settle_decimal_mark(store, profiles, n_rows, options.decimal, source.semicolons)
    while len(profiles) > 1 and _is_padding(profiles[-1], source.names[len(profiles) - 1]):
        profiles.pop()

    # V1, V2 and so on is what R calls columns that have no names.
    has_header = not all(re.fullmatch(r"\s*(V\d+)?", written) for written in source.names)
    columns = guess_roles(profiles, has_header, source.is_matrix)
    columns = [_with_role(column, source.roles.get(column.name)) for column in columns]
    columns = _with_chosen_roles(name, columns, options)
    columns, copy_notes = without_copies_of_truth(columns, store, n_rows)
    columns, image_shape = find_common_scale(profiles, columns, source.image_shape)
    cell_notes = [profile.note for profile in profiles if profile.note]
    dataset = Dataset(
        store,
        name,
        n_rows,
        tuple(columns),
        notes=(*source.notes, *cell_notes, *copy_notes, *_gap_notes(columns)),
        sheets=source.sheets,
        sheet=source.sheet,
        image_shape=image_shape,
        skipped=tuple(source.skipped),
        folder=str(source.folder) if source.folder else None,
        embeddings_beside=source.beside,
        file_column=source.file_column,
        decimal=next((profile.mark for profile in profiles if profile.mark), None),
    )
    return add_thumbnails(dataset, progress)


def _store_cells(name: str, source: RawTable, progress: Progress, store: Store) -> int:
    check_size(*source.size)
    n_rows = 0
    for batch in source.batches:
        check_size(n_rows + len(batch.columns[0]), max(len(batch.columns), source.size[1]))
        series: dict[str, pa.Array] = {
            cells_key(position): column for position, column in enumerate(batch.columns)
        }
        if batch.thumbnails is not None:
            series[THUMBNAILS] = batch.thumbnails
        store.write(n_rows, series)
        n_rows += len(batch.columns[0])
        progress(f"Reading {name}", batch.done)
    if not n_rows:
        cause = f" {source.skipped[0]}" if source.skipped else ""
        raise NoRowsError(f"{name} has no rows of data.{cause}")
    return n_rows


def _profiles(
    store: Store, names: list[str], nominal: set[str], n_rows: int, progress: Progress
) -> list[Profile]:
    def look(position: int) -> Profile:
        if names[position] in nominal:
            return profile_words(names[position], store.read(cells_key(position), 0, n_rows))
        return describe(store, position, names[position], n_rows)

    profiles: list[Profile] = []
    with ThreadPoolExecutor(_THREADS) as pool:
        each = pool.map if n_rows > _THREADED_ROWS else map
        for profile in each(look, range(len(names))):
            progress("Looking at the columns", len(profiles) / len(names))
            profiles.append(profile)
    return profiles


def _is_padding(profile: Profile, written_name: str) -> bool:
    """A separator at the end of each line makes a column with no name and no cells."""
    return profile.column.kind == Kind.EMPTY and not written_name.strip()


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


def _with_role(column: Column, role: Role | None) -> Column:
    """A reader that knows a column's role also knows its kind."""
    kinds = {Role.PICTURE: Kind.PICTURE, Role.TEXT: Kind.TEXT}
    if role is None:
        return column
    is_name = role == Role.ID or role not in column.allowed_roles
    return replace(
        column, role=role, kind=kinds.get(role, Kind.CATEGORY if is_name else column.kind)
    )


def _with_chosen_roles(name: str, columns: list[Column], options: ReadOptions) -> list[Column]:
    for role, wanted in ((Role.TRUTH, options.truth), (Role.LABELS, options.labels)):
        if wanted is None:
            continue
        chosen = chosen_column(name, [column.name for column in columns], wanted)
        if role not in columns[chosen].allowed_roles:
            raise InputError(f"The {columns[chosen].kind} column {wanted!r} cannot be the {role}.")
        columns = [
            replace(column, role=role if at == chosen else Role.IGNORE)
            if at == chosen or column.role == role
            else column
            for at, column in enumerate(columns)
        ]
    return columns


def chosen_column(table: str, names: list[str], wanted: str) -> int:
    """The position of the column that an option gives by its name, or by its position from 1."""
    if (found := find_column(names, wanted)) is not None:
        return found
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"{table} has no column {wanted!r}. Its columns are: {listing(names)}.")


def find_column(names: list[str], wanted: str) -> int | None:
    """The position of a name, or else of the only one that differs just in case and spacing."""
    if wanted in names:
        return names.index(wanted)

    def loose(name: str) -> list[str]:
        return name.casefold().replace("_", " ").split()

    found = [at for at, name in enumerate(names) if loose(name) == loose(wanted)]
    return found[0] if len(found) == 1 else None


def _gap_notes(columns: list[Column]) -> list[str]:
    notes = []
    gaps = [c for c in columns if c.missing and c.role in LEARNED_FROM]
    if gaps:
        where = listing([f"{column.name} ({column.missing:,})" for column in gaps])
        total = counted(sum(column.missing for column in gaps), "missing cell")
        notes.append(f"{total} filled in with the column's average, for learning only: {where}.")
    if empty := [column.name for column in columns if column.kind == Kind.EMPTY]:
        notes.append(f"Not learned from, because empty: {listing(empty)}.")
    return notes
