"""One .iserca file: the data as it was read, and every edit."""

import os
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import fields, replace
from pathlib import Path, PureWindowsPath
from typing import Self

from iserca.data import edit_codec
from iserca.disk import home
from iserca.disk.atomic import refuse_overwriting, replacing
from iserca.disk.database import Database
from iserca.edits import Batch, Edit, Role, Setup
from iserca.errors import InputError, reason
from iserca.features.matrix import Features, build_features
from iserca.table.columns import Column, Kind
from iserca.table.dataset import Dataset
from iserca.table.store import FileStore

SUFFIX = ".iserca"
_PROBED_PICTURES = 50  # enough to tell the right folder, even if some files are gone


class ReadOnlyError(InputError):
    """The project cannot be changed where it is. `opening.copy_project` makes one that can."""


class Project:
    """An open project. It holds the edits in memory, and reads cells as they are asked for."""

    def __init__(self, database: Database, lock: home.Lock | None) -> None:
        self.path = database.path
        self._database = database
        self._lock = lock
        with database.decoding():
            # One statement, so that a reader sees the edits and the cursor of the same save.
            stored = database.get(
                "SELECT * FROM facts WHERE name = 'history' UNION ALL SELECT * FROM edits"
            )
            history = stored.pop("history")
            self.edits: list[Edit] = [edit_codec.decode(stored[at]) for at in range(len(stored))]
            self.cursor: int = history["cursor"]  # the edits from here on are undone
            self._revision: int = history["revision"]
            if not 0 <= self.cursor <= len(self.edits):
                raise ValueError("edits are missing")
        self.reload()

    @classmethod
    def open(cls, path: Path | str, read_only: bool = False) -> Self:
        """Quick at any size. Only one opener at a time may be other than `read_only`."""
        path = Path(path).resolve()
        with ExitStack() as on_failure:
            database = on_failure.enter_context(closing(Database(path, read_only=read_only)))
            lock = None if read_only else _claim(path)
            if lock:
                on_failure.callback(lock.release)
            project = cls(database, lock)
            on_failure.pop_all()
        if lock:
            with suppress(OSError):
                home.note_path("recent", path)
        return project

    def reload(self) -> None:
        """Catch up with rows that another process added."""
        with self._database.decoding():
            self.dataset = _following_files(load_dataset(self._database), self.path.parent)
            self.first_new_row: int | None = self._database.fact("first_new_row")

    @property
    def named(self) -> bool:
        """Whether the user chose its place; otherwise it is in their data folder."""
        return self.path.parent != home.folder("unnamed")

    @property
    def has_work(self) -> bool:
        """Whether it has edits, other than those that came with a copied handout."""
        return bool(self.edits and self._revision)

    @property
    def first_setup(self) -> Setup:
        """What holds until an edit says otherwise: the guessed roles."""
        return Setup(self.dataset.roles)

    @property
    def setup(self) -> Setup:
        """The setup that holds at the cursor."""
        return last_setup(self.edits[: self.cursor]) or self.first_setup

    def save_edits(self, keep: int, tail: Sequence[Edit], cursor: int) -> None:
        """Keep the first `keep` edits and put `tail` after them. On disk when this returns."""
        if not (0 <= keep <= len(self.edits) and 0 <= cursor <= keep + len(tail)):
            raise ValueError("`keep` or `cursor` lies outside the edits.")
        added = {keep + at: edit_codec.encode(edit) for at, edit in enumerate(tail)}
        database = self._database
        with database.transaction():
            # Locks do not reach other computers, which may share the file over a network.
            if database.fact("history")["revision"] != self._revision:
                raise InputError(f"Someone else has changed {self.path.name}. Use Save As.")
            database.query("DELETE FROM edits WHERE position >= ?", keep)
            database.query("DELETE FROM purity WHERE n_edits > ?", keep)
            database.put("edits", added)
            database.set_fact("history", {"cursor": int(cursor), "revision": self._revision + 1})
        self._revision += 1
        self.edits = [*self.edits[:keep], *tail]
        self.cursor = cursor

    @property
    def purity_history(self) -> dict[int, dict[str, float]]:
        """The scores that were shown after each number of edits."""
        return self._database.get("SELECT * FROM purity ORDER BY n_edits")

    def save_purity(self, n_edits: int, scores: dict[str, float]) -> None:
        plain = {name: float(score) for name, score in scores.items()}
        self._database.put("purity", {int(n_edits): plain})

    def features(self, setup: Setup) -> Features:
        """What the learner sees. Slow for texts and pictures unless `store_features` has run."""
        return build_features(self.dataset, setup)

    def point_at(self, folder: Path | str) -> None:
        """Look for the original pictures in a folder that they were moved to."""
        moved = replace(self.dataset, folder=str(Path(folder).resolve()))
        if not finds_pictures(moved):
            raise InputError(f"None of this project's pictures is in {folder}.")
        save_dataset(self._database, moved)
        self.dataset = moved

    def save_as(self, path: Path | str) -> "Project":
        """Go on in a copy at `path`. This project is closed, and deleted if it was unnamed."""
        path = Path(path).resolve()
        if path.suffix.lower() != SUFFIX:
            path = path.with_name(path.name + SUFFIX)
        if path == self.path:
            return self
        _claim(path).release()  # never replace a project that a window has open
        if self.named or not self._move_to(path):
            self.copy_to(path)
        saved = Project.open(path)
        self._close(delete=not self.named)
        return saved

    def _move_to(self, path: Path) -> bool:
        """Instant at any size, but only within one disk, and not on Windows."""
        refuse_overwriting(path, self.dataset.sources)
        with suppress(OSError, InputError), self._database.transaction():  # no job is mid-write
            _journal(path).unlink(missing_ok=True)
            self.path.replace(path)
            return True
        return False

    def copy_to(self, path: Path) -> None:
        with replacing(path, protect=[self.path, *self.dataset.sources]) as draft:
            self._database.copy_to(draft)
            _journal(path).unlink(missing_ok=True)

    def close(self) -> None:
        """An unnamed project without work is deleted: its data can be opened again."""
        self._close(delete=self._lock is not None and not self.has_work and not self.named)

    def _close(self, delete: bool) -> None:
        self._database.close()
        if lock := self._lock:
            self._lock = None
            if delete:
                with suppress(OSError):  # Windows refuses while a worker still reads it
                    self.path.unlink()
            lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _journal(path: Path) -> Path:
    """SQLite would play one that an earlier file of this name left into the new file."""
    return path.with_name(f"{path.name}-journal")


def _claim(path: Path) -> home.Lock:
    if path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise ReadOnlyError(f"{path.name} or its folder is read-only. Work on a copy of it.")
    try:
        return home.Lock(path)
    except home.Taken:
        raise InputError(f"{path.name} is open in another window. Close that one first.") from None
    except OSError as error:
        raise InputError(
            f"Cannot use the data folder: {reason(error)}. Set ISERCA_HOME."
        ) from error


def last_setup(edits: Sequence[Edit]) -> Setup | None:
    for edit in reversed(edits):
        found = last_setup(edit.edits) if isinstance(edit, Batch) else edit
        if isinstance(found, Setup):
            return found
    return None


def unnamed_path(name: str) -> Path:
    """A new place in the data folder for a project of the data called `name`."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in Path(name).stem[:40])
    try:
        return home.folder("unnamed") / f"{stem}-{secrets.token_hex(4)}{SUFFIX}"
    except OSError as error:
        raise InputError(
            f"Cannot use the data folder: {reason(error)}. Set ISERCA_HOME."
        ) from error


def finds_pictures(dataset: Dataset) -> bool:
    """Whether the original pictures are where the dataset expects them."""
    step = max(1, dataset.n_rows // _PROBED_PICTURES)
    return any(dataset.original_file(row) for row in range(0, dataset.n_rows, step))


def _following_files(dataset: Dataset, here: Path) -> Dataset:
    """Pictures that were moved or handed out together with the project are found again."""
    if dataset.file_column is None or dataset.folder is None or Path(dataset.folder).is_dir():
        return dataset
    places = (here / PureWindowsPath(dataset.folder).name, here)  # which splits at / and at \\
    moved = (replace(dataset, folder=str(place)) for place in places)
    return next(filter(finds_pictures, moved), dataset)


def save_dataset(database: Database, dataset: Dataset) -> None:
    """Store the description of a dataset whose series are in the database already."""
    stored = {f.name: getattr(dataset, f.name) for f in fields(dataset) if f.name != "store"}
    database.set_fact("dataset", stored | {"columns": list(map(vars, dataset.columns))})


def load_dataset(database: Database) -> Dataset:
    stored = database.fact("dataset")
    stored["columns"] = [
        Column(**column | {"kind": Kind(column["kind"]), "role": Role(column["role"])})
        for column in stored["columns"]
    ]
    for name, value in stored.items():
        stored[name] = tuple(value) if isinstance(value, list) else value
    return Dataset(FileStore(database), **stored)
