"""Pictures of any kind as small 8-bit ones."""

import io
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from iserca.arrays import Floats
from iserca.errors import InputError, reason

if sys.version_info < (3, 15):
    from pi_heif import register_heif_opener  # the decoder alone, at a fifth of the size
else:
    from pillow_heif import register_heif_opener

Pixels = NDArray[np.uint8]

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"),
    *(".heic", ".heif", ".avif"),
)
# Pillow knows more formats, but some of them, such as EPS, start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF", "HEIF")
SIDE = 224  # enough for the question card
_ONLY_COPY_SIDE = 384  # for a picture without a file of its own, which encoders could go back to
FILES_A_BATCH = 64  # a fraction of a second, so that progress moves
_LOSSLESS_PIXELS = 64 * 64  # JPEG would blur pictures this small
_BLANK = 128  # the gray that stands in for a missing picture

register_heif_opener()


def open_picture(source: Path | bytes, side: int | None = None) -> Image.Image:
    """A picture file, upright, in 8-bit gray or RGB, and no longer than `side`."""
    with _opened(source) as file:
        is_deep_color = any(re.search(r"RGBA?;16", str(tile.args)) for tile in file.tile)
        if side:
            file.draft(None, (side, side))  # JPEG decodes several times faster at a smaller size
        picture = ImageOps.exif_transpose(file)
    picture = _eight_bit(_stretched(picture, source) if is_deep_color else picture)
    if side:
        picture.thumbnail((side, side))
    return picture


def _opened(source: Path | bytes) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS)


def _stretched(high: Image.Image, source: Path | bytes) -> Image.Image:
    """16-bit color over its own range. Pillow keeps high bytes, so read the other order too."""

    def swapped(args: Any) -> Any:
        if isinstance(args, tuple):
            return swapped(args[0]), *args[1:]
        return args[:-1] + ("L" if args.endswith("B") else "B")

    with _opened(source) as file:
        file.tile = [tile._replace(args=swapped(tile.args)) for tile in file.tile]
        low = np.asarray(ImageOps.exif_transpose(file))
    pixels = np.array(high)
    values = pixels[..., :3] * np.float32(256) + low[..., :3]
    pixels[..., :3] = as_bytes(values, span_of(values))
    return Image.fromarray(pixels)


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


def from_files(files: Sequence[Path | bytes | None]) -> list[bytes | InputError]:
    """For each file, or file's content, its stored thumbnail, or the reason why it has none."""

    def one(file: Path | bytes | None) -> bytes | InputError:
        try:
            if file is None or (isinstance(file, Path) and not file.is_file()):
                return InputError("not found")
            side = SIDE if isinstance(file, Path) else _ONLY_COPY_SIDE
            return encode(open_picture(file, side), side)
        except UnidentifiedImageError:
            return InputError("not a picture")
        except Exception as error:  # Pillow's decoders raise many kinds on damaged files
            return InputError(reason(error))

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(one, files))  # Pillow lets other threads run while it decodes


def encode(picture: Image.Image, side: int = SIDE) -> bytes:
    """The thumbnail that is stored for a picture."""
    picture = _eight_bit(picture)
    picture.thumbnail((side, side))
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
