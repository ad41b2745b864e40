"""The projects that this user has worked on."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from iserca.data.project import SUFFIX
from iserca.disk import home
from iserca.disk.database import Database
from iserca.errors import InputError, counted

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
            if n_edits := work_in(database):
                with database.decoding():
                    stored = database.fact("dataset")
                    sheet = f" ({stored['sheet']})" if len(stored["sheets"]) > 1 else ""
                title = f"{stored['name']}{sheet}, {counted(n_edits, 'edit')}"
                yield Recent(path, title, changed)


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


def work_in(database: Database) -> int:
    """How many edits a project has, without loading them. A handout's own do not count."""
    [(n_edits,)] = database.query("SELECT count(*) FROM edits")
    history = database.fact("history")
    with database.decoding():
        return int(n_edits) if history["revision"] else 0


def worked_on(fact: str, value: str) -> Path | None:
    """Of the projects that have this value for a fact, the one with the most work in it."""
    work: dict[Path, int] = {}
    for path in _known():
        with suppress(InputError), closing(Database(path, read_only=True)) as database:
            if database.fact(fact) == value and (n_edits := work_in(database)):
                work[path] = n_edits
    return max(work, key=work.__getitem__, default=None)
