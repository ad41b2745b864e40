"""A folder of pictures or of text files, with its subfolders."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from iserca.edits import Role
from iserca.errors import AmbiguousError, InputError, counted, listing, reason
from iserca.io.options import SUBFOLDER_MEANINGS, ReadOptions
from iserca.io.readers.raw import RawRows, RawTable
from iserca.io.readers.text import encoding_of
from iserca.table import thumbnails
from iserca.table.limits import check_size

FILE, TEXT, SUBFOLDER = "file", "text", "folder"
TEXT_SUFFIXES = (".txt", ".md", ".rst", ".text")
_LONGEST_TEXT = 1_000_000  # characters; a longer file is a log or a table, not one item
_SPLIT = re.compile(
    r"(?i)(\w+_)?(train(ing)?|test(ing)?|e?val(id|idation)?|dev|pred)[\W_]?(set|\d*)"
)


def read_folder(folder: Path, options: ReadOptions) -> RawTable:
    skipped: list[str] = []
    files = list_files(folder, skipped)
    pictures = [name for name in files if name.lower().endswith(thumbnails.SUFFIXES)]
    texts = [name for name in files if name.lower().endswith(TEXT_SUFFIXES)]
    is_pictures = 2 * len(pictures) >= len(texts)  # captions often lie beside pictures
    names = pictures if is_pictures else texts
    if not names:
        raise InputError(f"{folder.name} holds no pictures or text files. Open a table by name.")
    roles = {FILE: Role.PICTURE} if is_pictures else {FILE: Role.ID, TEXT: Role.TEXT}
    kinds = _without_splits({name.rpartition("/")[0] for name in names})
    subfolders = sorted(set(kinds.values()))
    if any(subfolders):
        roles[SUBFOLDER] = _meaning(folder, subfolders, options)
    notes = []
    if len(files) > len(names):
        others = sorted(set(files) - set(names))
        notes.append(f"Passed over {counted(len(others), 'other file')}: {listing(others)}.")

    guesses: list[str] = []  # of encodings
    text_of = partial(_text, encoding=options.encoding, guesses=guesses)

    def batches() -> Iterator[RawRows]:
        for start in range(0, len(names), thumbnails.FILES_A_BATCH):
            some = names[start : start + thumbnails.FILES_A_BATCH]
            paths = [folder / name for name in some]
            read = thumbnails.from_files(paths) if is_pictures else list(map(text_of, paths))
            results = dict(zip(some, read, strict=True))
            skipped.extend(f"{n}: {r}" for n, r in results.items() if isinstance(r, InputError))
            if kept := [name for name in some if not isinstance(results[name], InputError)]:
                contents = pa.array([results[name] for name in kept])
                columns = {FILE: pa.array(kept), TEXT: contents}
                columns[SUBFOLDER] = pa.array([kinds[name.rpartition("/")[0]] for name in kept])
                done = (start + len(some)) / len(names)
                yield RawRows(
                    [columns[name] for name in roles], done, contents if is_pictures else None
                )
        if guesses:
            notes.append(guesses[0] + f" So for {len(guesses) - 1:,} more." * (len(guesses) > 1))

    return RawTable(
        list(roles),
        batches(),
        (len(names), 1),
        notes,
        skipped,
        folder=folder,
        file_column=FILE,
        roles=roles,
    )


def list_files(folder: Path, skipped: list[str]) -> list[str]:
    """Relative paths, in the same order on every system, with 2 before 10."""
    files = []

    def skip(error: OSError) -> None:
        skipped.append(f"{os.path.relpath(error.filename, folder)}: {reason(error)}")

    for root, folders, names in os.walk(folder, onerror=skip):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        inside = Path(root).relative_to(folder)
        for name in names:
            written = (inside / name).as_posix()
            if (legible := written.encode(errors="replace").decode()) != written:
                skipped.append(f"{legible}: its name is not valid text")
            elif not name.startswith("."):
                files.append(written)
        check_size(len(files), 1)
    return sorted(files, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))


def _without_splits(subfolders: set[str]) -> dict[str, str]:
    """train/cat and test/cat are one class. Beside bus and tram, train is a class itself."""
    steps = {name: name.split("/") for name in subfolders if name}
    depths = [
        depth
        for depth in range(max(map(len, steps.values()), default=0))
        if not all(_SPLIT.fullmatch(path[depth]) for path in steps.values() if depth < len(path))
    ]
    return {
        name: "/".join(
            step for at, step in enumerate(name.split("/")) if at in depths or not depths
        )
        for name in subfolders
    }


def _meaning(folder: Path, subfolders: list[str], options: ReadOptions) -> Role:
    for role, column in ((Role.TRUTH, options.truth), (Role.LABELS, options.labels)):
        if column == SUBFOLDER:
            return role
    if options.subfolders or len(subfolders) == 1:
        return Role(options.subfolders or Role.IGNORE)
    raise AmbiguousError(
        f"{folder.name} has subfolders ({listing([name for name in subfolders if name])}). Are "
        "their names known labels, the truth to score against, or nothing?",
        "subfolders",
        SUBFOLDER_MEANINGS,
    )


def _text(path: Path, encoding: str | None, guesses: list[str]) -> str | InputError:
    try:
        if not path.is_file():
            return InputError("not a file")
        with path.open(encoding=encoding_of(path, encoding, guesses)) as file:
            text = file.read(_LONGEST_TEXT + 1)
    except OSError as error:
        return InputError(reason(error))
    except ValueError:
        return InputError("not text")
    if len(text) > _LONGEST_TEXT:
        return InputError(f"longer than {_LONGEST_TEXT:,} characters")
    return InputError("not text") if "\0" in text else text
