"""One .iserca file: the data as it was read, and every edit."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from iserca.annotations.history import History, last_setup, rows_reached
from iserca.data import edit_codec
from iserca.data.description import finds_files, load_dataset, save_dataset
from iserca.data.label_column import first_edit
from iserca.disk import home
from iserca.disk.atomic import drafting, refuse_overwriting, replacing
from iserca.disk.database import FORMAT, Database
from iserca.edits import Edit, Setup
from iserca.errors import InputError, reason
from iserca.features.matrix import Features, build_features
from iserca.table.dataset import Dataset

SUFFIX = ".iserca"


class ReadOnlyError(InputError):
    """The project cannot be changed where it is. `opening.copy_project` makes one that can."""


class Project:
    """An open project. It holds the edits in memory, and reads cells as they are asked for."""

    def __init__(self, database: Database, lock: home.Lock | None) -> None:
        self.path, self.database, self._lock = database.path, database, lock
        self._datasets: dict[int, Dataset] = {}
        with database.transaction(writes=False):  # so that all of it is of the same save
            stored = database.get("SELECT * FROM edits")
            history, start = database.fact("history"), database.fact("start")
            is_old, self._fingerprint = database.format < FORMAT, database.fact("fingerprint")
        with database.decoding():
            self.edits: list[Edit] = [edit_codec.decode(stored[at]) for at in range(len(stored))]
            self.cursor: int = history["cursor"]  # the edits from here on are undone
            self._revision: int = history["revision"]
            if not 0 <= self.cursor <= len(self.edits):
                raise ValueError("edits are missing")
            if not is_old:
                self.start = edit_codec.decode(start["edit"])  # the first setup, with its labels
                self.n_first: int = start["n_rows"]
        if is_old:
            self._migrate()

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
            _ = project.dataset  # a damaged file is refused now
            on_failure.pop_all()
        if lock:
            with suppress(OSError):
                home.note_path("recent", path)
        return project

    @classmethod
    def around(cls, dataset: Dataset, setup: Setup) -> Self:
        """A project without a file, for data that is read and used once."""
        database = Database(None, new=True)
        write_start(database, first_edit(dataset, setup), dataset.n_rows)
        _write_edits(database, 0, [], 0, 0)
        project = cls(database, None)
        project._datasets[dataset.n_rows] = dataset
        return project

    @property
    def named(self) -> bool:
        """Whether the user chose its place; otherwise it is in their data folder."""
        return self.path.parent != home.folder("unnamed")

    @property
    def has_work(self) -> bool:
        """Whether it has edits, other than those that came with a copied handout."""
        return bool(self.edits and self._revision)

    @property
    def setup(self) -> Setup:
        """The setup that holds at the cursor."""
        return last_setup([self.start, *self.edits[: self.cursor]])

    @property
    def dataset(self) -> Dataset:
        """The rows that the edits up to the cursor know of."""
        return self.first_rows(rows_reached([self.start, *self.edits[: self.cursor]], self.n_first))

    def first_rows(self, n_rows: int) -> Dataset:
        """The dataset as it was when it had that many rows."""
        if n_rows not in self._datasets:
            self._datasets[n_rows] = load_dataset(self.database, n_rows)
        return self._datasets[n_rows]

    def history(self) -> History:
        """The edits, folded into what they assert."""
        with self.database.decoding(ValueError):
            return History(self.start, self.edits, self.cursor, self.n_first)

    def features(self, setup: Setup) -> Features:
        """What the learner sees. Slow for texts and pictures unless `store_features` has run."""
        return build_features(self.dataset, setup)

    def save_edits(
        self, keep: int, tail: Sequence[Edit], cursor: int, start: Edit | None = None
    ) -> None:
        """Keep the first `keep` edits and put `tail` after them. On disk when this returns."""
        if not (0 <= keep <= len(self.edits) and 0 <= cursor <= keep + len(tail)):
            raise ValueError("`keep` or `cursor` lies outside the edits.")
        changes = bool(tail) or (keep, cursor) != (len(self.edits), self.cursor)
        start = start or self.start
        with self.database.transaction(writes=changes or start is not self.start):
            self._check_file()
            if start is not self.start:
                write_start(self.database, start, self.n_first)
            if changes:
                _write_edits(self.database, keep, tail, cursor, self._revision + 1)
                self.database.query("DELETE FROM purity WHERE n_edits > ?", keep)
        self._revision += changes
        self.start, self.edits, self.cursor = start, [*self.edits[:keep], *tail], cursor

    def locate_files(self, folder: Path | str) -> None:
        """Look for the original files in a folder that they were moved to."""
        moved = replace(load_dataset(self.database), folder=str(Path(folder).resolve()))
        if not finds_files(moved):
            raise InputError(f"None of this project's files is in {folder}.")
        save_dataset(self.database, moved)
        self._datasets.clear()

    def save_as(self, path: Path | str) -> "Project":
        """Go on in a copy at `path`. This project is closed, and deleted if it was unnamed.

        The copy has the edits that are in memory, whatever has become of this project's file.
        """
        path = Path(path).resolve()
        if path.suffix.lower() != SUFFIX:
            path = path.with_name(path.name + SUFFIX)
        if self.database.is_at(path):
            self._write_history(self.database, self._revision + 1)
            self._revision += 1
            return self
        if path != self.path:
            _claim(path).release()  # never replace a project that a window has open
        if self.named or not self._move_to(path):
            self.copy_to(path)
        if path == self.path:
            self._close(delete=False)
        saved = Project.open(path)
        self._close(delete=not self.named)
        return saved

    def copy_to(self, path: Path) -> None:
        with replacing(path, protect=self.dataset.sources) as draft:
            self.database.copy_to(draft)
            with closing(Database(draft)) as copy:
                self._write_history(copy, self._revision + 1)
            _journal(path).unlink(missing_ok=True)

    def close(self) -> None:
        """An unnamed project without work is deleted: its data can be opened again."""
        self._close(delete=self._lock is not None and not self.has_work and not self.named)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _migrate(self) -> None:
        """In memory first, and then in one transaction, so that a failure changes nothing."""
        from iserca.data.migration import from_format_1

        dataset = load_dataset(self.database)
        self.n_first = self.database.fact("first_new_row") or dataset.n_rows
        with self.database.decoding(ValueError):
            self.start, self.edits = from_format_1(dataset, self.n_first, self.edits)
        if self._lock:
            self._write_history(self.database, self._revision)

    def _check_file(self) -> None:
        if not self.database.is_at(self.path):
            raise InputError(f"{self.path.name} was moved, deleted or replaced. Use Save As.")
        # Locks do not reach other computers, which may share the file over a network.
        if self.database.fact("history")["revision"] != self._revision:
            raise InputError(f"Someone else has changed {self.path.name}. Use Save As.")

    def _write_history(self, database: Database, revision: int) -> None:
        with database.transaction():
            if database.fact("fingerprint") != self._fingerprint:
                raise InputError(f"{self.path.name} was overwritten with another project.")
            write_start(database, self.start, self.n_first)
            _write_edits(database, 0, self.edits, self.cursor, revision)
            database.query(f"PRAGMA user_version = {FORMAT}")

    def _move_to(self, path: Path) -> bool:
        """Instant at any size, but only within one disk, and not on Windows."""
        refuse_overwriting(path, self.dataset.sources)
        with suppress(OSError, InputError), self.database.transaction():  # no job is mid-write
            self._check_file()
            _journal(path).unlink(missing_ok=True)
            self.path.replace(path)
            return True
        return False

    def _close(self, delete: bool) -> None:
        self.database.close()
        if lock := self._lock:
            self._lock = None
            if delete:
                with suppress(OSError):  # Windows refuses while a worker still reads it
                    self.path.unlink()
            lock.release()


def write_start(database: Database, start: Edit, n_rows: int) -> None:
    database.set_fact("start", {"edit": edit_codec.encode(start), "n_rows": n_rows})


def _write_edits(
    database: Database, keep: int, tail: Sequence[Edit], cursor: int, revision: int
) -> None:
    database.query("DELETE FROM edits WHERE position >= ?", keep)
    database.put("edits", {keep + at: edit_codec.encode(edit) for at, edit in enumerate(tail)})
    database.set_fact("history", {"cursor": int(cursor), "revision": revision})


def _journal(path: Path) -> Path:
    """SQLite would play one that an earlier file of this name left into the new file."""
    return path.with_name(f"{path.name}-journal")


def _claim(path: Path) -> home.Lock:
    if path.exists():
        _try_writing(path)
    with home.explaining():
        try:
            return home.Lock(path)
        except home.Taken:
            message = f"{path.name} is open in another window. Close that one first."
            raise InputError(message) from None


def _try_writing(path: Path) -> None:
    """Permission bits say nothing about a folder on Windows or on a share, so we try it."""
    try:
        with drafting(path.parent), path.open("rb+"):
            pass
    except OSError as error:
        raise ReadOnlyError(
            f"{path.name} or its folder is read-only ({reason(error)}). Work on a copy of it."
        ) from error


def unnamed_path(name: str) -> Path:
    """A new place in the data folder for a project of the data called `name`."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in Path(name).stem[:40])
    with home.explaining():
        return home.folder("unnamed") / f"{stem}-{secrets.token_hex(4)}{SUFFIX}"
