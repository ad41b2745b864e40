"""New rows for a project: matched to its columns, and appended."""

import os
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from iserca.arrays import Ints
from iserca.data.description import load_dataset, save_dataset
from iserca.data.overlap import known_rows
from iserca.data.project import Project
from iserca.disk.database import Database
from iserca.edits import AddRows, Role, parts
from iserca.errors import InputError, counted, listing
from iserca.features.matrix import fit_parts
from iserca.features.parts import forget_beyond
from iserca.io.guessing.describing import profile_numbers, profile_words
from iserca.io.new_rows import NewRowCheck
from iserca.io.options import ReadOptions
from iserca.io.pictures import draw_pixel_columns
from iserca.io.readers.folders import SUBFOLDER
from iserca.io.reading import NO_OPTIONS, read
from iserca.io.typed_columns import find_column
from iserca.progress import Progress, silent
from iserca.table.cells import as_text, meaningful
from iserca.table.columns import LEARNED_FROM, Column, Kind, columns_with
from iserca.table.dataset import THUMBNAILS, Dataset, cells_key, numbers_key
from iserca.table.limits import check_size

_PICTURES_A_WRITE = 1_000


def aligned(new: Dataset, old: Dataset, needed: Collection[str]) -> Dataset:
    """`new`, with its columns spelled as in `old`. It must have the needed ones, of their kind."""
    names, columns = list(new.roles), list(new.columns)
    for name in old.roles:
        if name not in new.positions:
            at = find_column(names, name)
            if name == old.picture_column and new.picture_column:
                at = new.position(new.picture_column)
            if (
                len(names) == len(needed) == 1
                and name in needed
                and old.column(name).kind == Kind.TEXT
            ):
                at = 0  # a file of plain lines has no header
            if at is not None and names[at] not in old.positions:
                columns[at] = replace(columns[at], name=name)
    new = replace(new, columns=tuple(columns))
    if absent := [name for name in needed if name not in new.positions]:
        raise InputError(
            f"{new.name} lacks columns that the project learns from: {listing(absent)}. "
            f"It has: {listing(names)}."
        )
    for name in needed:
        wanted, found = old.column(name), new.column(name)
        if wanted.kind == Kind.PICTURE and not new.has_pictures:
            raise InputError(f"None of the pictures that {new.name} names can be found.")
        is_other = (found.kind, found.width) != (wanted.kind, wanted.width)
        if wanted.kind in (Kind.NUMBER, Kind.VECTOR) and found.kind != Kind.EMPTY and is_other:
            what = f"lists of {wanted.width} numbers" if wanted.width > 1 else "numbers"
            raise InputError(f"The column {name!r} of {new.name} must hold {what}.")
    return new


def add_rows(
    project_path: Path | str,
    file: Path | str,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> AddRows:
    """Store the new rows of a file or a folder, and give the edit that adds them."""
    with Project.open(project_path, read_only=True) as project:
        setup, edits = project.setup, [project.start, *project.edits[: project.cursor]]
    added = [np.arange(e.start, e.stop) for e in parts(*edits) if isinstance(e, AddRows)]
    batches = [np.arange(project.n_first), *added]
    if setup.roles.get(SUBFOLDER) not in (Role.LABELS, Role.TRUTH):
        options = replace(options, subfolders="ignore")
    with closing(Database(project.path)) as database:
        old, needed = load_dataset(database), columns_with(setup.roles, *LEARNED_FROM)
        new = aligned(read(file, options, progress), old, needed)
        (check := NewRowCheck(old, needed, setup.roles)).add(replace(new, skipped=()))
        new = replace(new, notes=tuple(check.notes()))
        if Path(file).is_dir() and options.subfolders == "ignore":
            new = replace(new, columns=tuple(c for c in new.columns if c.name != SUBFOLDER))
        if (paths := _paths_from_project(new, old)) is None:
            rows = np.flatnonzero(~known_rows(new, old, batches, setup.roles))
        else:  # a file is known by its path
            written = as_text(old.values(old.file_column or "")).take(np.concatenate(batches))
            known = set(meaningful(written).to_pylist())  # in one Unicode form
            rows = np.flatnonzero([path not in known for path in meaningful(paths).to_pylist()])
        if not len(rows):
            raise InputError(f"The rows of {new.name} are in this project already.")
        check_size(old.n_rows + len(rows), sum(column.width for column in old.columns))
        forget_beyond(database, old.n_rows)
        grown = _appended(old, new, rows, paths, progress)
        fit_parts(grown, setup, progress)
        with database.transaction():
            save_dataset(database, grown)
    return AddRows(old.n_rows, grown.n_rows)


def _paths_from_project(new: Dataset, old: Dataset) -> pa.Array | None:
    """If the rows are files, their paths from the project's folder."""
    name = old.file_column
    if name is None or name not in new.positions or new.folder is None:
        return None

    def moved(written: str) -> str:
        if new.folder == old.folder or not written:
            return written
        path = Path(new.folder or "", written.replace("\\", "/"))
        try:
            return Path(os.path.relpath(path, old.folder)).as_posix()
        except ValueError:  # on another drive
            return path.as_posix()

    return pa.array([moved(each) for each in as_text(new.values(name)).fill_null("").to_pylist()])


def _appended(
    old: Dataset, new: Dataset, rows: Ints, paths: pa.Array | None, progress: Progress
) -> Dataset:
    store, n_rows = old.store, old.n_rows + len(rows)
    grown, columns = replace(old, n_rows=n_rows), []
    for position, column in enumerate(old.columns):
        progress(f"Adding {new.name}", position / len(old.columns))
        name, is_given = column.name, column.name in new.positions
        cells = new.values(name) if is_given else pa.nulls(new.n_rows)
        cells = paths if name == old.file_column and paths is not None else cells
        store.write(old.n_rows, {cells_key(position): cells.take(rows)})
        found = (
            new.column(name) if is_given else replace(column, kind=Kind.EMPTY, missing=len(rows))
        )
        kinds = {column.kind, found.kind} - {Kind.EMPTY}
        if kinds == {Kind.NUMBER}:
            added = new.numbers(name)[rows] if is_given else np.full(len(rows), np.nan)
            if store.length(numbers_key(position)) < old.n_rows:
                store.write(0, {numbers_key(position): pa.array(old.numbers(name))})
            store.write(old.n_rows, {numbers_key(position): pa.array(added)})
        columns.append(_recounted(grown, column, found, kinds))

    if old.picture_column:
        has_own = new.has_pictures
        stored = new.store.read(THUMBNAILS, 0, new.n_rows) if has_own else pa.nulls(new.n_rows)
        for at in range(0, len(rows), _PICTURES_A_WRITE):
            store.write(old.n_rows + at, {THUMBNAILS: stored.take(rows[at:][:_PICTURES_A_WRITE])})
    elif old.image_shape:
        draw_pixel_columns(grown, old.image_shape, progress)
    note = f"Added {counted(len(rows), 'row')} from {new.name}"
    if len(rows) < new.n_rows:
        note += f", but not the {new.n_rows - len(rows):,} that were here already"
    if extra := [name for name in new.roles if name not in old.positions]:
        note += f", without the columns that this project lacks: {listing(extra)}"
    return replace(
        grown,
        columns=tuple(columns),
        notes=(*old.notes, f"{note}.", *new.notes),
        skipped=old.skipped + new.skipped,
        sources=old.sources + new.sources,
    )


def _recounted(grown: Dataset, column: Column, found: Column, kinds: set[Kind]) -> Column:
    """A column's counts over all rows. It keeps its role, and its kind if the new cells allow."""
    if column.kind in (Kind.VECTOR, Kind.PICTURE):
        return replace(column, missing=column.missing + found.missing, distinct=grown.n_rows)
    if kinds == {Kind.NUMBER}:
        fresh = profile_numbers(column.name, grown.numbers(column.name)).column
    else:
        fresh = profile_words(column.name, grown.values(column.name)).column
        is_words = column.kind in (Kind.CATEGORY, Kind.TEXT, Kind.DATE)
        fresh = replace(
            fresh, kind=column.kind if is_words else Kind.CATEGORY if kinds else Kind.EMPTY
        )
    return replace(
        fresh, role=column.role, common_scale=column.common_scale, has_blanks=column.has_blanks
    )
