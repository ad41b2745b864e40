"""Any file or folder as a dataset."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from iserca.disk.database import Database
from iserca.edits import Role
from iserca.errors import InputError, reason
from iserca.io.options import ReadOptions
from iserca.io.readers import arff, arrays, delimited, excel, folders, parquet, records
from iserca.io.readers.raw import RawRows, RawTable
from iserca.io.typed_columns import build_dataset, unique_names
from iserca.progress import Progress, silent
from iserca.table import thumbnails
from iserca.table.dataset import Dataset
from iserca.table.limits import BATCH_CELLS
from iserca.table.store import FileStore, MemoryStore, Store

NO_OPTIONS = ReadOptions()

Reader = Callable[[Path, ReadOptions], RawTable]
_TABLES: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".data", ".dat", ".tab"), delimited.read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), excel.read_excel),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), records.read_json),
    **dict.fromkeys((".parquet", ".pq"), parquet.read_parquet),
    ".arff": arff.read_arff,
}
_ARRAYS: dict[str, Reader] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": arrays.read_mat,
}
_REFUSED = {
    **dict.fromkeys(thumbnails.SUFFIXES, "is one picture. Open the folder that it is in"),
    **dict.fromkeys((".zip", ".gz", ".bz2", ".xz", ".7z", ".tar"), "is packed. Unpack it first"),
    **dict.fromkeys((".pkl", ".pickle"), "is a pickle, which could run code. Save it as Parquet"),
    ".iserca": "is a project, not data. Export its labels or links to use them here",
}
_IN_MEMORY_BYTES = 200_000_000  # a larger file is read into a temporary one
_CHUNK_ROWS = 50_000


def read(
    path: Path | str,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = silent,
    store: Store | None = None,
) -> Dataset:
    """Read a whole file or folder. Raises InputError, with a message for the user."""
    path = Path(path).absolute()
    progress(f"Reading {path.name}", None)
    with _explaining(path):
        source = _open(path, options)
        if store is None:
            is_large = path.stat().st_size > _IN_MEMORY_BYTES
            store = FileStore(Database(None, new=True)) if is_large else MemoryStore()
        dataset = build_dataset(path.resolve().name, source, options, progress, store)
    return replace(dataset, sources=(str(path.resolve()),))


def from_arrays(
    name: str,
    X: arrays.Array,
    names: Sequence[str],
    extra: Mapping[str, arrays.Array],
    truth: str | None = None,
    image_shape: tuple[int, ...] | None = None,
) -> Dataset:
    """A dataset of the features `X`, and `extra` columns that are not learned from."""
    source = arrays.array_source(X, names, extra)
    source = replace(source, image_shape=image_shape, roles=dict.fromkeys(extra, Role.IGNORE))
    return build_dataset(name, source, ReadOptions(truth=truth), silent, MemoryStore())


def read_in_chunks(
    path: Path | str, options: ReadOptions = NO_OPTIONS
) -> Iterator[tuple[Dataset, float | None]]:
    """Neighboring rows of a file of any size, each time with the fraction that has been read."""
    path = Path(path).absolute()
    with _explaining(path):
        source = _open(path, options)
    batches, names = iter(source.batches), unique_names(source.names)
    done: float | None = None

    def some(first: RawRows) -> Iterator[RawRows]:
        nonlocal done
        n_rows = n_bytes = 0
        for batch in chain([first], batches):
            yield batch
            done, n_rows = batch.done, n_rows + len(batch.columns[0])
            n_bytes += sum(part.nbytes for part in (*batch.columns, batch.thumbnails) if part)
            if n_rows >= _CHUNK_ROWS or n_bytes >= 20 * BATCH_CELLS:
                return

    while True:
        with _explaining(path):
            if (first := next(batches, None)) is None:
                break
            chunk = replace(source, names=names, batches=some(first), size=(0, 0))
            dataset = build_dataset(path.name, chunk, options, silent, MemoryStore())
        options = replace(options, decimal=options.decimal or dataset.decimal)
        yield dataset, done
    if done is None:
        raise InputError(f"{path.name} has no rows of data.")


def _open(path: Path, options: ReadOptions) -> RawTable:
    suffix = path.suffix.lower()
    if path.is_dir():
        return folders.read_folder(path.resolve(), options)
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}.")
    if suffix in _REFUSED:
        raise InputError(f"{path.name} {_REFUSED[suffix]}.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty.")
    if suffix in _ARRAYS:
        return _ARRAYS[suffix](path, options)
    source = _TABLES.get(suffix, delimited.read_delimited)(path, options)
    return arrays.with_embeddings(source, path)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Libraries fail on damaged files in many ways, down to a panic in Rust."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except UnicodeError as error:
        raise InputError(f"{path.name} has text that cannot be read. Save it as UTF-8.") from error
    except MemoryError as error:
        raise InputError(f"{path.name} needs more memory than there is, or is damaged.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {reason(error)}.") from error
    except BaseException as error:
        raise InputError(
            f"Cannot read {path.name}, which may be damaged: {reason(error)}."
        ) from error
