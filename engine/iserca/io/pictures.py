"""Thumbnails for a dataset's rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image

from iserca.arrays import Floats
from iserca.edits import Role
from iserca.errors import counted
from iserca.progress import Progress
from iserca.table import thumbnails
from iserca.table.cells import as_text
from iserca.table.columns import Kind
from iserca.table.dataset import THUMBNAILS, Dataset, located
from iserca.table.limits import batch_rows

_PROBED_PATHS = 200  # if none of these exists, the column only holds file names


def add_thumbnails(dataset: Dataset, progress: Progress) -> Dataset:
    """Make thumbnails from pixel columns, or from the first column of paths that lead to files."""
    named = [column.name for column in dataset.columns if column.kind == Kind.PICTURE]
    is_done = dataset.store.length(THUMBNAILS) >= dataset.n_rows
    shown = next((name for name in named if is_done or _leads_to_files(dataset, name)), None)
    columns = {column.name: column for column in dataset.columns}
    notes = list(dataset.notes)
    for name in named:
        if name != shown:
            has_id = any(column.role == Role.ID for column in columns.values())
            role = Role.IGNORE if has_id or shown else Role.ID
            columns[name] = replace(columns[name], kind=Kind.CATEGORY, role=role)
            notes += [f"{name} names pictures, but none is in {dataset.folder}."] * (not shown)
    skipped = []
    if shown and not is_done:
        skipped = _from_paths(dataset, shown, progress)
        columns[shown] = replace(columns[shown], missing=len(skipped))
        notes += [f"{counted(len(skipped), 'row')} kept with a gray picture."] * bool(skipped)
    elif dataset.image_shape and not is_done:
        draw_pixel_columns(dataset, dataset.image_shape, progress)
    return replace(
        dataset,
        columns=tuple(columns.values()),
        notes=tuple(notes),
        skipped=(*dataset.skipped, *skipped),
        file_column=shown if shown and not is_done else dataset.file_column,
    )


def _written_paths(dataset: Dataset, name: str, start: int, stop: int) -> list[str]:
    return list(as_text(dataset.values(name, start, stop)).fill_null("").to_pylist())


def _leads_to_files(dataset: Dataset, name: str) -> bool:
    paths = _written_paths(dataset, name, 0, _PROBED_PATHS)
    return dataset.folder is not None and any(located(Path(dataset.folder), at) for at in paths)


def _from_paths(dataset: Dataset, name: str, progress: Progress) -> list[str]:
    skipped = []
    for start in range(0, dataset.n_rows, thumbnails.FILES_A_BATCH):
        progress("Reading pictures", start / dataset.n_rows)
        paths = _written_paths(dataset, name, start, start + thumbnails.FILES_A_BATCH)
        made = thumbnails.from_files([located(Path(dataset.folder or ""), path) for path in paths])
        skipped += [
            f"{p}: {m}" for p, m in zip(paths, made, strict=True) if isinstance(m, Exception)
        ]
        stored = [one if isinstance(one, bytes) else None for one in made]
        dataset.store.write(start, {THUMBNAILS: pa.array(stored, pa.binary())})
    return skipped


def draw_pixel_columns(dataset: Dataset, shape: tuple[int, ...], progress: Progress) -> None:
    """Store a thumbnail for each row that has none yet."""
    names = [column.name for column in dataset.columns if column.common_scale]
    step = 10 * batch_rows(len(names))

    def pixels(start: int) -> Floats:
        return np.array(
            [dataset.numbers(name, start, start + step) for name in names], np.float32
        ).T

    span = thumbnails.span_of(pixels(0))
    for start in range(dataset.store.length(THUMBNAILS), dataset.n_rows, step):
        progress("Making thumbnails", start / dataset.n_rows)
        pictures = thumbnails.as_bytes(pixels(start), span).reshape(-1, *shape)
        stored = [thumbnails.encode(Image.fromarray(one)) for one in pictures]
        dataset.store.write(start, {THUMBNAILS: pa.array(stored, pa.binary())})
