"""The user's data folder, and the locks in it."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from iserca.errors import InputError, reason


def folder(name: str) -> Path:
    """A folder inside the user's data folder, made if need be."""
    home = os.environ.get("ISERCA_HOME") or user_data_path("iserca", appauthor=False)
    path = Path(home).resolve() / name
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot use the data folder: {reason(error)}. Set ISERCA_HOME."
        raise InputError(message) from error


def token(path: Path) -> str:
    """A file name that stands for a path, however that is spelled."""
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:32]


class Taken(Exception):
    """Someone else holds the lock."""


class Lock:
    """A claim on a path, which ends with its process however that ends.

    It is a transaction on an empty database, since SQLite's locks work on every system.
    """

    def __init__(self, path: Path) -> None:
        self._file = folder("locks") / token(path)
        self._holder = sqlite3.connect(self._file, timeout=0, check_same_thread=False)
        try:
            self._holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            self._holder.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Taken from error
            raise OSError(str(error)) from error

    def release(self) -> None:
        self._holder.close()
        with suppress(OSError):
            self._file.unlink()


def note_path(kind: str, path: Path) -> Path:
    """Remember a path in a file of its own, so that processes never overwrite each other."""
    note = folder(kind) / token(path)
    note.write_bytes(os.fsencode(path.resolve()))
    return note


def noted_paths(kind: str) -> dict[Path, Path]:
    """Each remembered path with its note, latest first."""
    found = []
    with suppress(OSError):
        for note in folder(kind).iterdir():
            with suppress(OSError, ValueError):
                found.append((note.stat().st_mtime_ns, Path(os.fsdecode(note.read_bytes())), note))
    return {path: note for _, path, note in sorted(found, reverse=True)}
