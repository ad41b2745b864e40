"""Writes a file wholly or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from iserca.data import home
from iserca.data.errors import InputError, reason

_DRAFT = ".iserca-draft-"


@contextmanager
def replacing(path: Path | str, protect: Iterable[Path | str] = ()) -> Iterator[Path]:
    """Give a draft to write, with the same suffix, that becomes `path` if the block succeeds.

    Raises InputError if it cannot be written, or is one of the files in `protect`.
    """
    path = Path(path).resolve()
    draft = path.parent / f"{_DRAFT}{secrets.token_hex(6)}{path.suffix}"
    sweep_drafts()
    try:
        refuse_overwriting(path, protect)
        with ExitStack() as cleanup:
            with suppress(OSError):  # the note only serves to tidy up after a kill
                cleanup.callback(home.Lock(draft).release)
                cleanup.callback(home.note_path("drafts", draft).unlink, missing_ok=True)
            draft.touch()
            cleanup.callback(draft.unlink, missing_ok=True)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(OSError):  # a private file stays private
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from error


def refuse_overwriting(path: Path, inputs: Iterable[Path | str]) -> None:
    """Raise InputError if `path` is one of the inputs, under any name."""
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path.name} is an input, and is never overwritten. Choose another name.")


def sweep_drafts() -> None:
    """Delete the drafts of writers that were killed."""
    for draft, note in home.noted_paths("drafts").items():
        with suppress(home.Taken, OSError):
            home.Lock(draft).release()
            if draft.name.startswith(_DRAFT):
                draft.unlink(missing_ok=True)
            note.unlink()
