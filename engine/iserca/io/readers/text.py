"""Bytes to text."""

import codecs
from pathlib import Path

from iserca.errors import InputError

BLOCK_BYTES = 1 << 20
_WESTERN_LEAD = 0.008  # of confidence: a few signs such as £ are too little to show a language


def encoding_of(path: Path, given: str | None = None, notes: list[str] | None = None) -> str:
    """The given encoding, or else a guess, which gets a note unless it is Unicode."""
    try:
        name = codecs.lookup(given or _guess(path)).name
        "".encode(name)  # refuses codecs such as base64
    except LookupError as error:
        raise InputError(f"{given!r} is no encoding. Give a name such as cp1250.") from error
    if notes is not None and not (given or name.startswith("utf")):
        notes.append(
            f"{path.name} is not Unicode, so its encoding is a guess: {name}. "
            "If letters look wrong, choose another (--encoding)."
        )
    return "utf-8-sig" if name == "utf-8" else name


def _guess(path: Path) -> str:
    """Judged by the first block that is not plain ASCII."""
    import chardet

    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            if not block.isascii() or b"\0" in block[:2]:
                block += file.readline(BLOCK_BYTES)  # never cut a character in two
                guesses = chardet.detect_all(
                    block,
                    ignore_threshold=True,
                    encoding_era=chardet.EncodingEra.MODERN_WEB,
                    max_bytes=len(block),
                    prefer_superset=True,
                )
                best = max(
                    guesses,
                    key=lambda g: (
                        g["confidence"] + _WESTERN_LEAD * (g["encoding"] == "Windows-1252")
                    ),
                )
                return best["encoding"] or "utf-8"
    return "utf-8"
