"""The projects that this user has worked on."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from iserca.data.project import SUFFIX
from iserca.disk import home
from iserca.disk.database import Database
from iserca.errors import InputError

_LISTED = 12


@dataclass(frozen=True)
class Recent:
    path: Path
    title: str
    changed: float  # seconds since 1970


def recent_projects() -> list[Recent]:
    """Named projects that still exist, and unnamed ones that hold work; last changed first."""
    return list(islice(_titled(), _LISTED))


def _titled() -> Iterator[Recent]:
    unnamed = unnamed_projects()
    for path, changed in _known().items():
        if path not in unnamed:
            yield Recent(path, path.stem, changed)
            continue
        with suppress(InputError), closing(Database(path, read_only=True)) as database:
            if has_work(database):
                with database.decoding():
                    stored = database.fact("dataset")
                    sheet = f" ({stored['sheet']})" if len(stored["sheets"]) > 1 else ""
                yield Recent(path, stored["name"] + sheet, changed)


def _known() -> dict[Path, float]:
    changed = {}
    for path in {*home.noted_paths("recent"), *unnamed_projects()}:
        with suppress(OSError):
            changed[path] = path.stat().st_mtime
    return dict(sorted(changed.items(), key=lambda item: -item[1]))


def unnamed_projects() -> list[Path]:
    try:
        return list(home.folder("unnamed").glob(f"[!.]*{SUFFIX}"))
    except OSError:  # no data folder can be made, which opening a file will say
        return []


def has_work(database: Database) -> bool:
    """`Project.has_work`, without the cost of loading the edits."""
    has_edits = database.query("SELECT 1 FROM edits LIMIT 1")
    with database.decoding():
        return bool(has_edits and database.fact("history")["revision"])


def worked_on(fact: str, value: str) -> Path | None:
    """The latest project with work in it that has this value for a fact."""
    for path in _known():
        with suppress(InputError), closing(Database(path, read_only=True)) as database:
            if database.fact(fact) == value and has_work(database):
                return path
    return None
