"""Writes a file wholly or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from iserca.disk import home
from iserca.errors import InputError, reason

_DRAFT = ".iserca-draft-"


@contextmanager
def replacing(path: Path | str, protect: Iterable[Path | str] = ()) -> Iterator[Path]:
    """Give a draft to write, with the same suffix, that becomes `path` if the block succeeds.

    Raises InputError if it cannot be written, or is one of the files in `protect`.
    """
    path = Path(path).resolve()
    refuse_overwriting(path, protect)
    with _writing(path), drafting(path.parent, path.suffix) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, draft)
        try:
            draft.replace(path)
        except PermissionError as error:  # the folder took the draft, so the file is the cause
            cause = "is open in another program" if os.access(path, os.W_OK) else "is read-only"
            raise InputError(
                f"Cannot write {path.name}, which {cause}. Close it in Excel or wherever it is "
                "open, or choose another name."
            ) from error


@contextmanager
def drafting(folder: Path, suffix: str = "") -> Iterator[Path]:
    """An empty file that is deleted after the block or, after a kill, by the next writer."""
    _sweep_drafts()
    draft = folder / f"{_DRAFT}{secrets.token_hex(6)}{suffix}"
    with ExitStack() as cleanup:
        with suppress(OSError):  # a missing data folder must not stop an export
            cleanup.callback(home.Lock(draft).release)
            cleanup.callback(home.note_path("drafts", draft).unlink, missing_ok=True)
        draft.touch()
        cleanup.callback(_delete, draft)
        yield draft


def scratch_folder(draft: Path) -> Path:
    """A place for a writer's own temporary files, which is deleted with the draft."""
    return draft.with_name(f"{draft.name}.parts")


def _delete(draft: Path) -> None:
    shutil.rmtree(scratch_folder(draft), ignore_errors=True)
    draft.unlink(missing_ok=True)


def refuse_overwriting(path: Path, inputs: Iterable[Path | str]) -> None:
    """Raise InputError if `path` is one of the inputs, under any name."""
    with _writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Choose another name.")
        if path.exists() and any(Path(one).exists() and path.samefile(one) for one in inputs):
            raise InputError(
                f"{path.name} is an input, and is never overwritten. Choose another name."
            )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from error


def _sweep_drafts() -> None:
    """Delete the drafts of writers that were killed."""
    for draft, note in home.noted_paths("drafts").items():
        with suppress(home.Taken, OSError):
            home.Lock(draft).release()
            if draft.name.startswith(_DRAFT):
                _delete(draft)
            note.unlink()
