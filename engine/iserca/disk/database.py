"""The SQLite side of a project file. docs/project-format.md describes the tables."""

import json
import os
import sqlite3
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from iserca.errors import InputError, reason

FORMAT = 2
_APPLICATION_ID = 0x49535243  # "ISRC"
_WAIT_SECONDS = 10  # for another process's transaction; all of ours are far shorter

_SCHEMA = f"""
PRAGMA page_size = 8192;
PRAGMA journal_mode = OFF;  -- a new file is a draft until it is whole
PRAGMA synchronous = OFF;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE facts (name TEXT PRIMARY KEY, crc INTEGER NOT NULL, json TEXT NOT NULL);
CREATE TABLE edits (position INTEGER PRIMARY KEY, crc INTEGER NOT NULL, json TEXT NOT NULL);
CREATE TABLE purity (n_edits INTEGER PRIMARY KEY, crc INTEGER NOT NULL, json TEXT NOT NULL);
CREATE TABLE tiles (
    series TEXT NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    crc INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (series, start)
);
"""


class Database:
    """A connection whose every failure is an InputError that says what to do."""

    def __init__(self, path: Path | None, *, read_only: bool = False, new: bool = False) -> None:
        """With no path it is a temporary file, which is gone when the process is."""
        self.path = path or Path(tempfile.gettempdir(), "a temporary file")
        self.read_only = read_only
        self._turn = threading.RLock()  # threads share the connection, a transaction at a time
        if path and not path.is_file():
            raise InputError(f"There is no project at {path}.")
        self._identity = path.stat() if path else None
        with self.explaining():
            # Even a reader opens for writing, to roll back what a killed writer left half done.
            self._connection = sqlite3.connect(
                path or "", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        weakref.finalize(self, self._connection.close)  # a temporary one has no other owner
        try:
            with self.explaining():
                self._connection.executescript(
                    f"PRAGMA trusted_schema = OFF; PRAGMA query_only = {int(read_only)};"
                    "PRAGMA fullfsync = ON;"  # on macOS, a plain sync stops at the disk's cache
                    + (_SCHEMA if new else "")
                )
            self._check_format()
        except InputError:
            self.close()
            raise

    @property
    def format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def is_at(self, path: Path) -> bool:
        """Whether `path` leads to the very file that is open, which may have been replaced."""
        with suppress(OSError):
            return self._identity is not None and os.path.samestat(self._identity, path.stat())
        return False

    def _check_format(self) -> None:
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(f"{self.path.name} is not an ISERCA project.")
        if (version := self.format) > FORMAT:
            raise InputError(
                f"{self.path.name} was saved by a newer ISERCA, in format {version}. "
                "Upgrade ISERCA to open it."
            )
        if self.query("SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')"):
            raise self.damaged("it holds views or triggers")  # which would run when we read

    def query(self, sql: str, *values: object) -> list[Any]:
        """All the rows at once, so that no read holds up another process's write."""
        with self._turn, self.explaining():
            return self._connection.execute(sql, values).fetchall()

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Add rows, replacing any with the same key."""
        if rows:
            slots = ", ".join("?" * len(rows[0]))
            with self._turn, self.explaining():
                self._connection.executemany(f"REPLACE INTO {table} VALUES ({slots})", rows)

    def put(self, table: str, values: Mapping[str, object] | Mapping[int, object]) -> None:
        """Store values as JSON. SQLite does not notice a changed byte, so each has a checksum."""
        texts = {key: json.dumps(value, separators=(",", ":")) for key, value in values.items()}
        self.insert(table, [(key, zlib.crc32(t.encode()), t) for key, t in texts.items()])

    def get(self, sql: str, *values: object) -> dict[Any, Any]:
        """The values of a query for (key, crc, json)."""
        rows = self.query(sql, *values)
        with self.decoding():
            if any(zlib.crc32(text.encode()) != crc for _, crc, text in rows):
                raise ValueError("a checksum fails")
            return {key: json.loads(text) for key, _, text in rows}

    def fact(self, name: str, default: object = None) -> Any:
        return self.get("SELECT * FROM facts WHERE name = ?", name).get(name, default)

    def set_fact(self, name: str, value: object) -> None:
        self.put("facts", {name: value})

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        """All of the block's writes are on disk when the outermost one ends, or none."""
        with self._turn:
            with self.explaining():
                is_nested = self._connection.in_transaction
            if is_nested:
                yield
                return
            self.query("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                self.query("COMMIT")
            finally:
                with self.explaining():
                    self._connection.rollback()

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy into an empty draft."""
        with self.explaining():
            copy = sqlite3.connect(path)
            try:
                copy.execute("PRAGMA journal_mode = OFF")
                self._connection.backup(copy)
            finally:
                copy.close()

    def close(self) -> None:
        self._connection.close()

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path.name} is damaged ({cause}). Open a backup, or its data.")

    @contextmanager
    def decoding(self, *faults: type[Exception]) -> Iterator[None]:
        """For a block that only unpacks stored values: ones that make no sense mean damage."""
        faults = faults or (ValueError, TypeError, LookupError, AttributeError, OSError)
        try:
            yield
        except InputError:
            raise
        except faults as error:
            raise self.damaged(reason(error)) from error

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            name = self.path.name
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    message = "The disk is full. Free some space, or save somewhere else."
                case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                    message = f"{name} or its folder is protected or gone. Save somewhere else."
                case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                    message = f"Another program is holding {name}. Close it and try again."
                case sqlite3.SQLITE_IOERR:
                    message = f"The disk of {self.path.parent} failed or is full. Use another one."
                case sqlite3.SQLITE_NOTADB:
                    message = f"{name} is not an ISERCA project, or is damaged."
                case _:
                    raise self.damaged(reason(error)) from error
            raise InputError(message) from error
