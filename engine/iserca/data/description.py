"""What a project says about its rows and columns, and where their original files are."""

from dataclasses import fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from iserca.disk.database import Database
from iserca.edits import Role
from iserca.table.columns import Column, Kind
from iserca.table.dataset import Dataset
from iserca.table.store import FileStore

_PROBED_FILES = 50  # enough to tell the right folder, even if some files are gone


def save_dataset(database: Database, dataset: Dataset) -> None:
    """Store the description of a dataset whose series are in the database already."""
    stored = {f.name: getattr(dataset, f.name) for f in fields(dataset) if f.name != "store"}
    if (earlier := database.fact("dataset")) and earlier["n_rows"] < dataset.n_rows:
        database.set_fact(f"dataset/{earlier['n_rows']}", earlier)  # for undoing the addition
    database.set_fact("dataset", stored | {"columns": list(map(vars, dataset.columns))})


def load_dataset(database: Database, n_rows: int | None = None) -> Dataset:
    """As it was when it had `n_rows`; by default, with all the stored rows."""
    latest = database.fact("dataset")
    stored = database.fact(f"dataset/{n_rows}", latest)
    with database.decoding():
        if n_rows not in (None, stored["n_rows"]):
            raise ValueError("rows are missing")
        values: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()
        }
        values["folder"] = latest["folder"]
        values["columns"] = tuple(
            Column(**column | {"kind": Kind(column["kind"]), "role": Role(column["role"])})
            for column in stored["columns"]
        )
        dataset = Dataset(FileStore(database), **values)
    return _following_files(dataset, database.path.parent)


def finds_files(dataset: Dataset) -> bool:
    """Whether the original pictures or texts are where the dataset expects them."""
    step = max(1, dataset.n_rows // _PROBED_FILES)
    return any(dataset.original_file(row) for row in range(0, dataset.n_rows, step))


def _following_files(dataset: Dataset, here: Path) -> Dataset:
    """Files that were moved or handed out together with the project are found again."""
    if dataset.file_column is None or dataset.folder is None or Path(dataset.folder).is_dir():
        return dataset
    places = (here / PureWindowsPath(dataset.folder).name, here)  # which splits at / and at \\
    moved = (replace(dataset, folder=str(place)) for place in places)
    return next(filter(finds_files, moved), dataset)
