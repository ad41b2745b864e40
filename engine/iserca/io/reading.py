"""Any file or folder as a dataset."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os.path import commonpath
from pathlib import Path

from iserca.disk.database import Database
from iserca.edits import Role
from iserca.errors import InputError, reason
from iserca.io.options import ReadOptions
from iserca.io.readers import arff, arrays, delimited, excel, folders, packed, parquet, records
from iserca.io.readers.raw import RawTable
from iserca.io.typed_columns import build_dataset
from iserca.progress import Progress, silent
from iserca.table import thumbnails
from iserca.table.dataset import Dataset
from iserca.table.limits import BATCH_CELLS
from iserca.table.store import FileStore, MemoryStore, MirroredStore, Store

NO_OPTIONS = ReadOptions()

Reader = Callable[[Path, ReadOptions], RawTable]
_TABLES: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".data", ".dat", ".tab"), delimited.read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), excel.read_excel),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), records.read_json),
    **dict.fromkeys(parquet.SUFFIXES, parquet.read_parquet),
    ".arff": arff.read_arff,
}
_ARRAYS: dict[str, Reader] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": arrays.read_mat,
}
_REFUSED = {
    **dict.fromkeys(thumbnails.SUFFIXES, "is one picture. Open the folder that it is in"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz"), "is packed. Unpack it first"),
    **dict.fromkeys((".ris", ".bib", ".nbib", ".enw"), "holds references. Export them as CSV"),
    **dict.fromkeys((".pkl", ".pickle"), "is a pickle, which could run code. Save it as Parquet"),
    ".iserca": "is a project, not data. Export its labels or links to use them here",
}
_IN_MEMORY_BYTES = 200_000_000  # a larger file is read into a temporary one
_CHUNK_ROWS = 50_000
_LOOSE_FILES = 3  # in an archive of one table without a telling name, and its read-me files


def read(
    path: Path | str,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = silent,
    store: Store | None = None,
) -> Dataset:
    """Read a whole file or folder. Raises InputError, with a message for the user."""
    path = Path(path).absolute()
    progress(f"Reading {path.name}", None)
    with opened(path, options) as source, _explaining(path):
        if store is None:
            is_large = max(path.stat().st_size, 8 * math.prod(source.size)) > _IN_MEMORY_BYTES
            store = FileStore(Database(None, new=True)) if is_large else MemoryStore()
        if not isinstance(store, MemoryStore):
            store = MirroredStore(store)
        dataset = build_dataset(path.resolve().name, source, options, progress, store)
    return replace(_outside_archive(dataset, path), sources=(str(path.resolve()),))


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
    with opened(path, options) as source:
        yield from chunks_of(path, source, options)


def chunks_of(
    path: Path, source: RawTable, options: ReadOptions, role_notes: bool = False
) -> Iterator[tuple[Dataset, float | None]]:
    batches, n_before = iter(source.batches), 0
    with _explaining(path):
        ahead = next(batches, None)  # reading ahead lets the last chunk have all the notes
    while ahead or not n_before:
        with _explaining(path):
            some, n_rows, n_bytes = [], 0, 0
            while ahead and n_rows < _CHUNK_ROWS and n_bytes < 20 * BATCH_CELLS:
                some.append(ahead)
                n_rows += len(ahead.columns[0])
                n_bytes += sum(part.nbytes for part in (*ahead.columns, ahead.thumbnails) if part)
                ahead = next(batches, None)
            chunk = replace(source, batches=some, size=(0, 0))
            first = None if role_notes else n_before
            dataset = build_dataset(path.name, chunk, options, silent, MemoryStore(), first)
        options = replace(options, decimal=options.decimal or dataset.decimal)
        n_before += n_rows
        yield _outside_archive(dataset, path), some[-1].done if ahead else 1


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[RawTable]:
    with ExitStack() as cleanup:
        with _explaining(path):
            if path.suffix.lower() in packed.SUFFIXES and path.is_file():
                inner = cleanup.enter_context(packed.unpacked(path))
                source = _open_archive(inner, options) if inner.is_dir() else _open(inner, options)
                source.folder = source.folder if inner.is_dir() else path.parent
            else:
                source = _open(path, options)
        yield source


def _outside_archive(dataset: Dataset, path: Path) -> Dataset:
    """What was unpacked is deleted, so the rows have no original files."""
    return replace(dataset, folder=None) if path.suffix.lower() == ".zip" else dataset


def _open_archive(folder: Path, options: ReadOptions) -> RawTable:
    """Its largest table, or else the folder of pictures, texts or Parquet parts that it holds."""
    files = {name: folder / name for name in folders.list_files(folder, [])}
    suffixes = {name: file.suffix.lower() for name, file in files.items()}
    tables = [name for name in files if suffixes[name] in {*_TABLES, *_ARRAYS} - {".txt"}]
    if not tables and len(files) <= _LOOSE_FILES:
        tables = [name for name in files if suffixes[name] not in thumbnails.SUFFIXES]
    if not tables or len(parquet.parts_in(folder)) > 1:
        return _open(
            Path(commonpath([file.parent for file in files.values()] or [folder])), options
        )
    name = max(tables, key=lambda name: (name == options.sheet, files[name].stat().st_size))
    source = _open(files[name], replace(options, sheet=None) if name == options.sheet else options)
    if len(tables) == 1:
        return source
    source.notes.append(f"Read {name}, one of {len(tables)} files in the archive (--sheet).")
    return replace(source, sheets=tuple(tables), sheet=name)


def _open(path: Path, options: ReadOptions) -> RawTable:
    suffix = path.suffix.lower()
    if path.is_dir():
        reader = parquet.read_parquet if parquet.parts_in(path) else folders.read_folder
        return reader(path.resolve(), options)
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}.")
    if suffix in _REFUSED:
        raise InputError(f"{path.name} {_REFUSED[suffix]}.")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty.")
    if suffix in _ARRAYS:
        return _ARRAYS[suffix](path, options)
    source = _TABLES.get(suffix, delimited.read_delimited)(path, options)
    return arrays.with_embeddings(replace(source, folder=path.parent), path)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Libraries fail on damaged files in many ways, down to a panic in Rust."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not text that can be read. Name its encoding (--encoding), "
            "or save it as UTF-8."
        ) from error
    except MemoryError as error:
        raise InputError(f"{path.name} needs more memory than there is, or is damaged.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {reason(error)}.") from error
    except BaseException as error:
        raise InputError(
            f"Cannot read {path.name}, which may be damaged: {reason(error)}."
        ) from error
