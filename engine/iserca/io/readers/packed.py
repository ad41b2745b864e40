"""Compressed files and ZIP archives, unpacked into a folder that is deleted after reading."""

import bz2
import gzip
import lzma
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from iserca.disk.atomic import drafting, scratch_folder
from iserca.errors import InputError
from iserca.io.readers.text import BLOCK_BYTES

_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SUFFIXES = (*_OPENERS, ".zip")
_MOST_BYTES = 20_000_000_000  # more than any table within the limits


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file, or for a ZIP archive the folder."""
    with drafting(Path(tempfile.gettempdir())) as draft:
        (folder := scratch_folder(draft)).mkdir(mode=0o700)
        inner = folder / path.stem
        room = min(_MOST_BYTES, shutil.disk_usage(folder).free // 2)
        too_large = InputError(f"{path.name} unpacks to over {room / 1e9:.1f} GB. Unpack it first.")
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > room:
                    raise too_large
                if any(member.flag_bits & 1 for member in archive.infolist()):
                    raise InputError(f"{path.name} has a password. Unpack it first.")
                inner.mkdir()
                archive.extractall(inner)
        else:
            packed: IO[bytes]
            with _OPENERS[path.suffix.lower()](path) as packed, inner.open("wb") as file:  # type: ignore[operator]
                while block := packed.read(BLOCK_BYTES):
                    if file.write(block) and file.tell() > room:
                        raise too_large
        yield inner
