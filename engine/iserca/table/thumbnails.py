"""Pictures of any kind as small 8-bit ones."""

import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from iserca.arrays import Floats
from iserca.errors import InputError, reason

Pixels = NDArray[np.uint8]

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
# Pillow knows more formats, but some of them, such as EPS, start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
SIDE = 224  # what pretrained encoders look at, and enough for the question card
FILES_A_BATCH = 64  # a fraction of a second, so that progress moves
_LOSSLESS_PIXELS = 64 * 64  # JPEG would blur pictures this small
_BLANK = 128  # the gray that stands in for a missing picture


def open_picture(path: Path, side: int | None = None) -> Image.Image:
    """A picture file, upright, in 8-bit gray or RGB, and no longer than `side`."""
    with Image.open(path, formats=_FORMATS) as file:
        if side:
            file.draft(None, (side, side))  # JPEG decodes several times faster at a smaller size
        picture = _eight_bit(ImageOps.exif_transpose(file))
    if side:
        picture.thumbnail((side, side))
    return picture


def _eight_bit(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Instruments fill few of their 16 bits, and Pillow would clip the rest to white.
        values = np.asarray(picture, dtype=np.float32)
        return Image.fromarray(as_bytes(values, span_of(values)))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def span_of(values: Floats) -> tuple[float, float]:
    """The values that are black and white: from 0 or less, up to the highest."""
    finite = values[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    return low, 255 if low == 0 and 128 <= high <= 255 else high


def as_bytes(values: Floats, span: tuple[float, float]) -> Pixels:
    low, high = span
    scaled = np.nan_to_num((values.astype(np.float32) - low) * (255 / (high - low or 1)))
    return np.asarray(np.clip(np.rint(scaled), 0, 255), np.uint8)


def from_files(paths: Sequence[Path | None]) -> list[bytes | InputError]:
    """For each file its stored thumbnail, or the reason why it has none."""

    def one(path: Path | None) -> bytes | InputError:
        try:
            if path is None or not path.is_file():
                return InputError("not found")
            return encode(open_picture(path, SIDE))
        except UnidentifiedImageError:
            return InputError("not a picture")
        except Exception as error:  # Pillow's decoders raise many kinds on damaged files
            return InputError(reason(error))

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(one, paths))  # Pillow lets other threads run while it decodes


def encode(picture: Image.Image) -> bytes:
    """The thumbnail that is stored for a picture."""
    picture = _eight_bit(picture)
    picture.thumbnail((SIDE, SIDE))
    stored = io.BytesIO()
    is_small = picture.width * picture.height <= _LOSSLESS_PIXELS
    picture.save(stored, "PPM" if is_small else "JPEG", quality=88)
    return stored.getvalue()


def decode(stored: bytes | None, side: int | None = None) -> Image.Image:
    """A stored thumbnail, no longer than `side`."""
    if stored is None:
        return Image.new("L", (8, 8), _BLANK)
    picture = Image.open(io.BytesIO(stored), formats=("PPM", "JPEG"))
    if side:
        picture.thumbnail((side, side), reducing_gap=1.0)
    return picture
