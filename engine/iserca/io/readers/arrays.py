"""NPY, NPZ and MAT files, and arrays in memory."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray
from PIL import Image

from iserca.edits import Role
from iserca.errors import InputError, listing
from iserca.io.options import ReadOptions
from iserca.io.readers.raw import RawRows, RawTable
from iserca.table import thumbnails
from iserca.table.cells import value_text
from iserca.table.classes import class_codes
from iserca.table.limits import BATCH_CELLS, batch_rows, check_size
from iserca.table.store import as_vectors

Array = NDArray[Any]
Shape = tuple[int, ...]

_DATA_NAMES = ("x", "data", "features", "fea", "images", "x_train", "embeddings")
_TRUTH_NAMES = ("y", "labels", "label", "target", "gnd", "class", "y_train")
_BESIDE = ("_embeddings.npy", "-embeddings.npy", ".embeddings.npy", ".npy")
_PICTURE = "picture"


def read_npy(path: Path, options: ReadOptions) -> RawTable:
    return array_source(_rows_first(_mapped(path), set(), is_matlab=False), [], {})


def _mapped(path: Path) -> Array:
    try:
        array: Array = npy.open_memmap(path, mode="r")
    except ValueError as error:
        if "Python objects" not in str(error):
            raise
        raise InputError(
            f"{path.name} holds pickled objects, which could run code. Save it as plain numbers."
        ) from error
    return array


def read_npz(path: Path, options: ReadOptions) -> RawTable:
    with path.open("rb") as file:
        return _from_archive(path, file, options)


def read_mat(path: Path, options: ReadOptions) -> RawTable:
    command = [sys.executable, "-P", "-Wignore", "-m", "iserca.io.readers.matlab", str(path)]
    with tempfile.TemporaryFile() as file:
        ended = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=False)
        if ended.returncode:
            said = ended.stderr.decode(errors="replace").strip().splitlines()
            cause = said[-1] if ended.returncode == 1 and said else "It may be damaged."
            raise InputError(f"Cannot read {path.name}. {cause}")
        return _from_archive(path, file, options)


def _from_archive(path: Path, file: IO[bytes], options: ReadOptions) -> RawTable:
    """Shapes are read first, so that an array that is too large is never loaded."""
    shapes, notes = {}, []
    with ZipFile(file) as zipped, NpzFile(file, allow_pickle=False) as archive:
        for member in zipped.namelist():
            with zipped.open(member) as stream:
                is_old = npy.read_magic(stream) == (1, 0)
                read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
                shape, _, dtype = read_header(stream)
            if dtype.hasobject:
                notes.append(f"Left out {member!r}: it is pickled, and could run code.")
            else:
                shapes[member.removesuffix(".npy")] = shape
        if {"shape", "data"} <= shapes.keys() and {"format", "indptr"} & shapes.keys():
            check_size(*map(int, archive["shape"][:2]))
            return _sparse_source(file, archive)
        return replace(_from_named(path, shapes, archive, options), notes=notes)


def _sparse_source(file: IO[bytes], parts: Mapping[str, Array]) -> RawTable:
    from scipy import sparse

    file.seek(0)
    if "format" in parts:
        matrix = sparse.load_npz(file)
    else:  # the parts of a CSR matrix, saved one by one
        rows = parts["data"], parts["indices"], parts["indptr"]
        matrix = sparse.csr_array(rows, shape=tuple(parts["shape"]))
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # SciPy trusts the indices
    matrix = matrix.tocsr()
    batches = _batches(matrix, lambda rows: RawRows([*map(_column, matrix[rows].toarray().T)]), {})
    return RawTable([""] * matrix.shape[1], batches, matrix.shape, is_matrix=True)


def _rows_first(X: Array, lengths: set[int], is_matlab: bool) -> Array:
    """MATLAB counts pictures along the last axis. Labels of one of `lengths`, or squares, tell."""
    if X.ndim < 2 or len(X) in lengths:
        return X
    if X.shape[-1] in lengths:
        is_last = True
    elif X.ndim == 4:
        is_last = X.shape[2] in (1, 3) and X.shape[3] > 4
    else:
        is_last = X.ndim == 3 and X.shape[1] != X.shape[2] and (is_matlab or len(X) == X.shape[1])
    return np.moveaxis(X, -1, 0) if is_last else X


def _from_named(
    path: Path, shapes: dict[str, Shape], archive: Mapping[str, Array], options: ReadOptions
) -> RawTable:
    """The main array, with each array that has one value a row as a further column."""
    tables = [name for name, shape in shapes.items() if len(shape) > 1 and min(shape[:2]) > 1]
    tables = tables or [name for name, shape in shapes.items() if shape]
    if not tables:
        raise InputError(f"{path.name} holds no array of numbers that can be read safely.")
    if options.sheet not in (None, *tables):
        raise InputError(f"{path.name} has no array {options.sheet!r}. It has: {listing(tables)}.")
    main = options.sheet or max(
        tables, key=lambda name: (name.lower() in _DATA_NAMES, math.prod(shapes[name]))
    )
    check_size(0, 0, math.prod(shapes[main]))
    lengths = {math.prod(shape) for name, shape in shapes.items() if name.lower() in _TRUTH_NAMES}
    X = _rows_first(archive[main], lengths, path.suffix.lower() == ".mat")
    n_rows, *rest = X.shape
    header_key = next((key for key in ("feature_names", "columns") if key in shapes), None)
    extra = {
        name: archive[name].ravel()
        for name, shape in shapes.items()
        if name not in (main, header_key, "image_shape")
        and shape in ((n_rows,), (n_rows, 1), (1, n_rows))
    }
    has_names = header_key and [math.prod(shapes[header_key])] == rest
    names = list(map(str, archive[header_key].flat)) if header_key and has_names else []
    source = array_source(X, names, extra)
    truths = [name for name in extra if name.lower() in _TRUTH_NAMES]
    truths += [name for name in extra if name.lower().startswith("y_")]
    source.roles |= {name: Role.ID if name in ("id", "ids") else Role.IGNORE for name in extra}
    for name in truths[:1]:
        codes, _ = class_codes(_column(extra[name]), has_blanks=False)
        source.roles[name] = Role.LABELS if (codes < 0).any() else Role.TRUTH
    if shapes.get("image_shape") in ((2,), (3,)):
        source.image_shape = tuple(map(int, archive["image_shape"]))
    return replace(source, sheets=tuple(tables), sheet=main)


def array_source(X: Array, names: Sequence[str], extra: Mapping[str, Array]) -> RawTable:
    """Rows of measurements, pictures or records, followed by other columns."""
    if X.ndim == 0 or 0 in X.shape:
        raise InputError("The array is empty.")
    if X.dtype.names:
        fields = {name: X[name] for name in X.dtype.names} | dict(extra)
        return RawTable(list(fields), _batches(X, lambda rows: RawRows([]), fields), (len(X), 1))
    if sum(length > 1 for length in X.shape[1:]) > 1:  # (rows, 1, 64) is a batch of vectors
        return _picture_source(X, extra)
    matrix = X.reshape(len(X), -1)
    return RawTable(
        [*(names or [""] * matrix.shape[1]), *extra],
        _batches(
            matrix, lambda rows: RawRows([_column(values) for values in matrix[rows].T]), extra
        ),
        (len(X), matrix.shape[1]),
        is_matrix=X.dtype.kind not in "SU",
    )


def _batches(
    X: Array, main: Callable[[slice], RawRows], extra: Mapping[str, Array]
) -> Iterator[RawRows]:
    n_rows, size = X.shape[0], math.prod(X.shape[1:])
    step = 4 * batch_rows(size) if X.ndim < 3 else max(1, BATCH_CELLS // size)
    for start in range(0, n_rows, step):
        rows = slice(start, min(start + step, n_rows))
        batch = main(rows)
        columns = batch.columns + [_column(values[rows]) for values in extra.values()]
        yield RawRows(columns, rows.stop / n_rows, batch.thumbnails)


def _column(values: Array) -> pa.Array:
    if values.dtype.kind == "c":
        raise InputError("Complex numbers cannot be read. Save their parts as two columns.")
    if values.ndim == 2:
        return as_vectors(values.astype(np.float64))
    if values.dtype.kind in "SU":
        return pa.array(values.astype(str).tolist(), pa.string())
    if values.dtype.kind not in "biuf":
        return pa.array([value_text(value) for value in values], pa.string())
    widened = {"b": np.uint8, "f": np.float32 if values.itemsize <= 4 else np.float64}
    return pa.array(values.astype(widened.get(values.dtype.kind, values.dtype.newbyteorder("="))))


def _picture_source(X: Array, extra: Mapping[str, Array]) -> RawTable:
    if X.ndim == 4 and X.shape[1] in (1, 3) and X.shape[3] > 4:
        X = X.transpose(0, 2, 3, 1)  # channels first, as PyTorch keeps them
    if X.ndim == 4 and X.shape[3] == 1:
        X = X[..., 0]
    if X.dtype.kind not in "biuf" or X.shape[3:] not in ((), (3,), (4,)):
        raise InputError(
            f"An array of the shape {X.shape} is neither a table, (rows, columns), "
            "nor pictures, (pictures, height, width) with 1, 3 or 4 channels."
        )
    span = thumbnails.span_of(X[:: max(1, X.size // (10 * BATCH_CELLS))])

    def pictures(rows: slice) -> RawRows:
        pixels = thumbnails.as_bytes(X[rows], span)
        stored = [thumbnails.encode(Image.fromarray(one)) for one in pixels]
        numbers = pa.array(np.arange(rows.start, rows.stop))
        return RawRows([numbers], thumbnails=pa.array(stored, pa.binary()))

    roles = {_PICTURE: Role.PICTURE}
    return RawTable([_PICTURE, *extra], _batches(X, pictures, extra), (len(X), 1), roles=roles)


def with_embeddings(source: RawTable, path: Path) -> RawTable:
    """Add the NPY file beside a table, if there is one, as the column `embedding`."""
    files = (path.with_name(path.stem + ending) for ending in _BESIDE)
    file = next((file for file in files if file.is_file()), None)
    if file is None:
        return source
    vectors = _mapped(file)
    is_copy = file.stem == path.stem and vectors.shape[-1:] <= (len(source.names),)
    if vectors.ndim != 2 or vectors.dtype.kind not in "iuf" or is_copy:  # the same table again
        return source

    def batches() -> Iterator[RawRows]:
        start, step = 0, batch_rows(vectors.shape[1])
        for batch in source.batches:
            for at in range(0, len(batch.columns[0]), step):
                columns = [column[at : at + step] for column in batch.columns]
                start, rows = start + len(columns[0]), vectors[start : start + len(columns[0])]
                if start <= len(vectors):
                    yield RawRows([*columns, as_vectors(rows.astype(np.float32))], batch.done)
        if start != len(vectors):
            raise InputError(
                f"{file.name} has {len(vectors):,} rows, but {path.name} has {start:,}. "
                f"Rename {file.name} if it does not hold this table's embeddings."
            )

    source.notes.append(f"The embeddings come from {file.name}.")
    size = source.size[0], source.size[1] + vectors.shape[1]
    names = [*source.names, "embedding"]
    return replace(source, names=names, batches=batches(), size=size, beside=True)
