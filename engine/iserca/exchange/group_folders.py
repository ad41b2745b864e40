"""Copies pictures or text files into a folder for each group, beside a table of the labels."""

import filecmp
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from iserca.data.project import Project
from iserca.disk.atomic import drafting
from iserca.errors import InputError, reason
from iserca.exchange.export import write_labels
from iserca.exchange.labels import RowLabels
from iserca.features.pixels import stored_pictures
from iserca.io.readers.folders import TEXT_SUFFIXES
from iserca.progress import Progress, silent
from iserca.snapshot import NO_GROUP
from iserca.table import thumbnails
from iserca.table.dataset import Dataset

_LONGEST_NAME = 60  # characters; at four bytes each they still fit any file system
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)\s*(\..*)?")  # devices, on Windows


@dataclass(frozen=True)
class Copied:
    count: int
    missing: tuple[str, ...]  # originals that are no longer there


def has_files(dataset: Dataset) -> bool:
    """Whether there is anything to put into folders."""
    return dataset.file_column is not None or dataset.has_pictures


def export_folders(
    project_path: Path, out: Path, labels: RowLabels, progress: Progress = silent
) -> Copied:
    """Nothing is moved or overwritten, and a second run adds only what is not there yet.

    Pictures that never were files are written as PNG. Those set aside get a folder too.
    """
    out = Path(out).resolve()
    rows, names = labels.rows, {**labels.names, NO_GROUP: "set aside"}
    used = {key: names[key] for key in np.unique(labels.keys[rows]).tolist()}
    folders = {key: out / name for key, name in folder_names(used).items()}
    copied, missing = 0, []
    with Project.open(project_path, read_only=True) as project:
        dataset = project.first_rows(len(labels.keys))
        if not has_files(dataset):
            raise InputError(f"{dataset.name} has no pictures or text files to copy.")
        if any(map(out.is_relative_to, dataset.sources)):
            raise InputError(
                f"{out} is inside {dataset.name}, where the copies would count as new "
                "data. Choose a folder outside it."
            )
        try:
            for folder in folders.values():
                folder.mkdir(parents=True, exist_ok=True)
                if folder.resolve().parent != out:
                    raise InputError(f"{folder} leads outside {out}. Choose an empty folder.")
            with drafting(out) as draft:
                for row, key in zip(rows.tolist(), labels.keys[rows].tolist(), strict=True):
                    if row % thumbnails.FILES_A_BATCH == 0:
                        progress("Copying files", row / dataset.n_rows)
                    if name := _write_item(dataset, row, draft):
                        _place(draft, folders[key] / name)
                        copied += 1
                    else:
                        missing.append(dataset.cells([row], [dataset.file_column or ""])[0][0])
        except OSError as error:
            raise InputError(f"Cannot copy into {out}: {reason(error)}.") from error
        if missing and not copied:
            raise InputError(f"The original files are no longer in {dataset.folder}.")
        free = (out / f"{stem}.csv" for stem in _variations("labels"))
        write_labels(dataset, next(path for path in free if not path.exists()), labels, progress)
    return Copied(copied, tuple(missing))


def folder_names(names: Mapping[int, str]) -> dict[int, str]:
    """For each group, a plain name that is its own on any system, whatever the user typed."""
    folders: dict[int, str] = {}
    for key, name in sorted(names.items()):
        plain = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[:_LONGEST_NAME].strip(". ") or "_"
        plain = "_" * bool(_RESERVED.fullmatch(plain)) + plain
        taken = {other.casefold() for other in folders.values()}
        folders[key] = next(one for one in _variations(plain) if one.casefold() not in taken)
    return folders


def _variations(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def _write_item(dataset: Dataset, row: int, draft: Path) -> str | None:
    """Write a row's file as the draft, and give its name."""
    if dataset.file_column is None:
        next(stored_pictures(dataset, row, row + 1)).save(draft, "PNG")
        return f"{row}.png"
    original = dataset.original_file(row)
    if original is None or original.suffix.lower() not in thumbnails.SUFFIXES + TEXT_SUFFIXES:
        return None
    shutil.copyfile(original, draft)
    return original.name


def _place(draft: Path, wanted: Path) -> None:
    for stem in _variations(wanted.stem):
        path = wanted.with_stem(stem)
        if not (path.exists() or path.is_symlink()):
            draft.rename(path)
            return
        filecmp.clear_cache()  # it would mistake one draft for the last
        if path.is_file() and filecmp.cmp(draft, path, shallow=False):
            return
