"""Bytes to text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from charset_normalizer import from_bytes

from iserca.errors import InputError

BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # given more, the library misreads Windows files
_MESS = 0.5  # its default is meant for prose, and refuses a column of prices in pounds


def encoding_of(path: Path) -> str:
    """A file's encoding, judged by its first block that is not plain ASCII."""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            if not block.isascii():
                block += file.readline(BLOCK_BYTES)  # never cut a character in two
                if block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and len(block) % 2:
                    block += file.read(1)
                matches = from_bytes(block, cp_isolation=_ENCODINGS, threshold=_MESS)
                # Nearly any bytes are Windows text, but they are not UTF-8 by chance.
                match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
                if match is None:
                    raise InputError(f"{path.name} is not text that can be read. Save it as UTF-8.")
                return "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return "ascii"
