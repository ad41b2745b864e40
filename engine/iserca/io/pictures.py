"""Thumbnails for a dataset's rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image

from iserca.arrays import Floats
from iserca.errors import counted
from iserca.progress import Progress
from iserca.table import thumbnails
from iserca.table.cells import as_text
from iserca.table.columns import Kind
from iserca.table.dataset import THUMBNAILS, Dataset, located
from iserca.table.limits import batch_rows

_PROBED_PATHS = 200  # if none of these exists, the column only holds file names


def with_found_pictures(dataset: Dataset) -> Dataset:
    """Only the first column of paths that lead to files holds pictures. Others hold names."""
    named = [column.name for column in dataset.columns if column.kind == Kind.PICTURE]
    is_done = dataset.store.length(THUMBNAILS) >= dataset.n_rows
    shown = next((name for name in named if is_done or _leads_to_files(dataset, name)), None)
    lost = [name for name in named if name != shown]
    notes = [
        f"{name} names pictures, but none is in {dataset.folder}." for name in lost if not shown
    ]
    columns = (replace(c, kind=Kind.CATEGORY) if c.name in lost else c for c in dataset.columns)
    return replace(dataset, columns=tuple(columns), notes=(*dataset.notes, *notes))


def add_thumbnails(dataset: Dataset, progress: Progress) -> Dataset:
    """Make thumbnails from the column of paths, or from pixel columns."""
    if dataset.store.length(THUMBNAILS) >= dataset.n_rows:
        return dataset
    if (name := dataset.picture_column) is None:
        if dataset.image_shape:
            draw_pixel_columns(dataset, dataset.image_shape, progress)
        return dataset
    skipped = _from_paths(dataset, name, progress)
    columns = (replace(c, missing=len(skipped)) if c.name == name else c for c in dataset.columns)
    notes = [f"{counted(len(skipped), 'row')} kept with a gray picture."] * bool(skipped)
    return replace(
        dataset,
        columns=tuple(columns),
        notes=(*dataset.notes, *notes),
        skipped=(*dataset.skipped, *skipped),
        file_column=name,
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
        stored, unread = _stored(paths, [located(Path(dataset.folder or ""), at) for at in paths])
        skipped += unread
        dataset.store.write(start, {THUMBNAILS: stored})
    return skipped


def holds_pictures(cells: pa.Array) -> bool:
    """Whether cells hold picture files: bare, or as `{bytes, path}`, which audio also uses."""
    contents = _field(cells, "bytes")
    is_binary = pa.types.is_binary(contents.type) or pa.types.is_large_binary(contents.type)
    some = contents.drop_null()[:8].to_pylist() if is_binary else []
    return any(isinstance(made, bytes) for made in thumbnails.from_files(some))


def unpack_pictures(cells: pa.Array, first_row: int) -> tuple[pa.Array, pa.Array, list[str]]:
    """Each such cell's path or else its row number, its thumbnail, and what could not be read."""
    paths = _field(cells, "path").to_pylist()
    names = [p if p and isinstance(p, str) else str(row) for row, p in enumerate(paths, first_row)]
    stored, skipped = _stored(names, _field(cells, "bytes").to_pylist())
    return pa.array(names), stored, skipped


def _field(cells: pa.Array, name: str) -> pa.Array:
    at = cells.type.get_field_index(name) if pa.types.is_struct(cells.type) else -1
    return cells.flatten()[at] if at >= 0 else cells


def _stored(names: list[str], files: list[Path | bytes | None]) -> tuple[pa.Array, list[str]]:
    made = thumbnails.from_files(files)
    skipped = [f"{n}: {m}" for n, m in zip(names, made, strict=True) if isinstance(m, Exception)]
    return pa.array([m if isinstance(m, bytes) else None for m in made], pa.binary()), skipped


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
