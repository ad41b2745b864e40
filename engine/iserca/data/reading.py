"""Any file or folder as a dataset."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from iserca.data.building import build_dataset
from iserca.data.dataset import Dataset
from iserca.data.errors import InputError, reason
from iserca.data.options import ReadOptions
from iserca.data.progress import Progress, silent
from iserca.data.readers.delimited import read_delimited
from iserca.data.readers.source import Source
from iserca.data.store import MemoryStore, Store

NO_OPTIONS = ReadOptions()


def read(
    path: Path | str,
    options: ReadOptions = NO_OPTIONS,
    progress: Progress = silent,
    store: Store | None = None,
) -> Dataset:
    """Read into `store`, by default memory. Raises InputError, with a message for the user."""
    path = Path(path).resolve()
    progress(f"Reading {path.name}", None)
    with explaining(path):
        source = open_source(path, options)
        dataset = build_dataset(path.name, source, options, progress, store or MemoryStore())
    return replace(dataset, sources=(str(path),))


def open_source(path: Path, options: ReadOptions) -> Source:
    return read_delimited(path, options)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Within the block, whatever a reading library makes of a bad file becomes an InputError."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path.name}: {reason(error)}.") from error
