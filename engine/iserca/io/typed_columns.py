"""From a reader's cells to a dataset."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from iserca.edits import Role
from iserca.errors import InputError, NoRowsError, counted, listing
from iserca.io.guessing.describing import Profile, describe, profile_words, settle_decimal_mark
from iserca.io.guessing.roles import guess_roles
from iserca.io.options import ReadOptions
from iserca.io.pictures import add_thumbnails, with_found_pictures
from iserca.io.readers.raw import RawTable, unique_names
from iserca.progress import Progress
from iserca.table.cells import MISSING, as_text
from iserca.table.columns import Column, Kind, columns_with
from iserca.table.dataset import THUMBNAILS, Dataset, cells_key
from iserca.table.limits import check_size
from iserca.table.store import Store

_THREADS = 2  # each holds a whole column, and Arrow parses without Python's lock
_THREADED_ROWS = 20_000  # shorter columns are mostly Python's work
_WHY_UNUSED = {
    Kind.EMPTY: "because empty",
    Kind.DATE: "because dates",
    Kind.NESTED: "because records, uneven lists or bytes",
}
_DOUBTFUL = "in case of a leaked class, an id or a code (--role)"


def build_dataset(
    name: str,
    source: RawTable,
    options: ReadOptions,
    progress: Progress,
    store: Store,
    first_row: int | None = None,
) -> Dataset:
    """Drain a table into a store, then decide what each column is and is for.

    With `first_row`, these are some new rows for a project, whose roles need no notes.
    """
    n_rows = _store_cells(name, source, progress, store)
    profiles = _profiles(store, source, n_rows, first_row or 0, progress)
    semicolons = source.reading.get("separator") == "semicolon"
    profiles = settle_decimal_mark(store, profiles, n_rows, options.decimal, semicolons)
    while not first_row and profiles[1:] and profiles[-1].column.kind == Kind.EMPTY:
        if source.names[len(profiles) - 1].strip():
            break
        profiles.pop()  # a separator at the end of each line makes a column of nothing
    dataset = Dataset(
        store,
        name,
        n_rows,
        tuple(_of_known_kind(p.column, source.roles.get(p.name)) for p in profiles),
        notes=(*source.notes, *(profile.note for profile in profiles if profile.note)),
        sheets=source.sheets,
        sheet=source.sheet,
        image_shape=source.image_shape,
        skipped=tuple(source.skipped),
        folder=str(source.folder) if source.folder else None,
        embeddings_beside=source.beside,
        file_column=source.file_column,
        decimal=next((profile.mark for profile in profiles if profile.mark), None),
        given={key: value for key, value in vars(options).items() if value not in (None, ())},
        reading=source.reading,
    )
    dataset = with_found_pictures(dataset)
    profiles = [replace(p, column=c) for p, c in zip(profiles, dataset.columns, strict=True)]
    known = _known_roles(dataset, profiles, source, options)
    # V1, V2 and so on is what R calls columns that have no names.
    has_header = not all(re.fullmatch(r"\s*(V\d+)?", written) for written in source.names)
    dataset = guess_roles(dataset, profiles, known, has_header)
    if first_row is None:
        dataset = replace(dataset, notes=(*dataset.notes, *_role_notes(dataset, known)))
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
    store: Store, source: RawTable, n_rows: int, first_row: int, progress: Progress
) -> list[Profile]:
    names = unique_names(source.names)

    def look(position: int) -> Profile:
        if names[position] in source.nominal:
            found = profile_words(names[position], store.read(cells_key(position), 0, n_rows))
            return replace(found, column=replace(found.column, has_blanks=True))  # NA is declared
        return describe(store, position, names[position], n_rows, first_row=first_row)

    profiles: list[Profile] = []
    with ThreadPoolExecutor(_THREADS) as pool:
        each = pool.map if n_rows > _THREADED_ROWS else map
        for profile in each(look, range(len(names))):
            progress("Looking at the columns", len(profiles) / len(names))
            profiles.append(profile)
    return profiles


def _of_known_kind(column: Column, role: Role | None) -> Column:
    """A reader that knows a column's role also knows its kind."""
    if role == Role.ID or (role and role not in column.allowed_roles):
        return replace(column, kind=Kind.PICTURE if role == Role.PICTURE else Kind.CATEGORY)
    return replace(column, kind=Kind.TEXT) if role == Role.TEXT else column


def _known_roles(
    dataset: Dataset, profiles: list[Profile], source: RawTable, options: ReadOptions
) -> dict[str, Role]:
    chosen = _chosen_roles(dataset, options)
    taken = set(chosen.values()) & {Role.TRUTH, Role.LABELS, Role.ID}
    known = {name: Role.IGNORE if role in taken else role for name, role in source.roles.items()}
    if source.is_matrix:
        numbers = [p for p in profiles if p.column.kind == Kind.NUMBER and p.name not in known]
        known |= {p.name: Role.FEATURE for p in numbers if not (p is profiles[0] and p.counts_up)}
    return known | chosen


def _chosen_roles(dataset: Dataset, options: ReadOptions) -> dict[str, Role]:
    chosen, names = {}, list(dataset.positions)
    wishes = (options.truth, Role.TRUTH), (options.labels, Role.LABELS), *options.roles
    for wanted, role in wishes:
        if wanted is not None:
            at = dataset.positions.get(wanted) or chosen_column(dataset.name, names, wanted)
            column = dataset.columns[at]
            if role not in column.allowed_roles:
                raise InputError(f"The {column.kind} column {wanted!r} cannot be the {role}.")
            chosen[column.name] = role
    return chosen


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


def _role_notes(dataset: Dataset, known: dict[str, Role]) -> list[str]:
    notes, columns = [], dataset.columns
    for name in columns_with(dataset.roles, Role.LABELS, Role.TRUTH):
        codes, classes = dataset.classes(name)
        odd = [each for each in classes if each.lower() in MISSING or each == "-1"]
        unknown = pc.unique(as_text(dataset.values(name).filter(codes < 0))).drop_null().to_pylist()
        if odd:
            notes.append(f"{name}: read as classes, not as unknown: {listing(odd)}.")
        if marks := [mark for mark in unknown if mark.strip(" []")]:
            notes.append(f"{name}: read as unknown, since no cell is blank: {listing(marks)}.")
    gaps = [c for c in columns if c.missing and c.role == Role.FEATURE]
    if gaps:
        where = listing([f"{column.name} ({column.missing:,})" for column in gaps])
        total = counted(sum(column.missing for column in gaps), "missing cell")
        notes.append(f"{total} filled in with the column's average, for learning only: {where}.")
    unused = defaultdict(list)
    for column in columns:
        if column.role == Role.IGNORE and column.name not in known:
            unused[_WHY_UNUSED.get(column.kind, _DOUBTFUL)].append(column.name)
    return notes + [f"Not learned from, {why}: {listing(of)}." for why, of in unused.items()]
