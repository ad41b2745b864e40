"""The slow jobs that make and fill projects. Each can be killed at any moment without harm."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from iserca.data import recent
from iserca.data.description import load_dataset, save_dataset
from iserca.data.fingerprint import fingerprint
from iserca.data.label_column import first_edit
from iserca.data.project import Project, unnamed_path, write_start
from iserca.disk import home
from iserca.disk.atomic import replacing
from iserca.disk.database import Database
from iserca.edits import Setup
from iserca.errors import InputError
from iserca.features.matrix import fit_parts
from iserca.io.options import ReadOptions
from iserca.io.reading import NO_OPTIONS, read
from iserca.progress import Progress, silent
from iserca.table.dataset import THUMBNAILS, Dataset, cells_key, numbers_key
from iserca.table.store import FileStore, Store

_ABANDONED_SECONDS = 600  # a window opens a new project long before this


@dataclass(frozen=True)
class Imported:
    """A new unnamed project."""

    path: Path
    earlier: Path | None  # of the projects of the same data, the one with the most edits


def import_file(
    path: Path | str, options: ReadOptions = NO_OPTIONS, progress: Progress = silent
) -> Imported:
    """Read a file or a folder into a project, holding little of it in memory."""
    return _create(Path(path).name, lambda store: read(path, options, progress, store), progress)


def import_dataset(dataset: Dataset, progress: Progress = silent) -> Imported:
    """The same for a dataset that has been read, such as a demo."""

    def copy(store: Store) -> Dataset:
        positions = range(len(dataset.columns))
        for key in (*map(cells_key, positions), *map(numbers_key, positions), THUMBNAILS):
            if dataset.store.length(key):
                store.write(0, {key: dataset.store.read(key, 0, dataset.n_rows)})
        return replace(dataset, store=store)

    return _create(dataset.name, copy, progress)


def require_two_rows(dataset: Dataset) -> None:
    if dataset.n_rows < 2:
        raise InputError(f"{dataset.name} has only one row. Sorting needs at least two.")


def _create(name: str, fill: Callable[[Store], Dataset], progress: Progress) -> Imported:
    path = unnamed_path(name)
    _sweep_abandoned()
    with replacing(path) as draft, closing(Database(draft, new=True)) as database:
        require_two_rows(dataset := fill(FileStore(database)))
        fit_parts(dataset, setup := Setup(dataset.roles), progress)
        progress("Saving", None)
        save_dataset(database, dataset)
        write_start(database, first_edit(dataset, setup), dataset.n_rows)
        database.set_fact("history", {"cursor": 0, "revision": 0})
        database.set_fact("fingerprint", mark := fingerprint(dataset))
        earlier = recent.worked_on("fingerprint", mark)
    return Imported(path, earlier)


def copy_project(path: Path | str, progress: Progress = silent) -> Imported:
    """An unnamed copy of a project that is read-only, such as a handout."""
    progress("Copying the project", None)
    with Project.open(path, read_only=True) as project:
        copy = unnamed_path(project.path.name)
        project.copy_to(copy)
    with closing(Database(copy)) as database:
        # Mark the copy, so that opening the same handout again can offer to resume it.
        origin = home.token(Path(path))
        earlier = recent.worked_on("copy_of", origin)
        database.set_fact("copy_of", origin)
        database.set_fact("history", database.fact("history") | {"revision": 0})
    return Imported(copy, earlier)


def store_features(
    project_path: Path | str, setup: Setup, n_rows: int | None = None, progress: Progress = silent
) -> None:
    """Compute a setup's slow features and keep them. A second call goes on where one stopped."""
    with closing(Database(Path(project_path))) as database:
        fit_parts(load_dataset(database, n_rows), setup, progress)


def _sweep_abandoned() -> None:
    """Delete what killed windows left: unnamed projects without work, and notes of them."""
    for path in recent.unnamed_projects():
        with suppress(InputError, OSError, home.Taken):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                with closing(Database(path, read_only=True)) as database:
                    is_unused = not recent.work_in(database)
                if is_unused:
                    home.Lock(path).release()
                    path.unlink()
    for path, note in home.noted_paths("recent").items():
        if path.parent == home.folder("unnamed") and not path.exists():
            note.unlink(missing_ok=True)
