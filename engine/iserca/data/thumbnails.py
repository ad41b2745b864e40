"""Pictures of any kind as small 8-bit ones."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from iserca.arrays import Floats

Pixels = NDArray[np.uint8]

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
# Pillow knows more formats, but some of them, such as EPS, start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
SIDE = 224  # what pretrained encoders look at, and enough for the question card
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
        return Image.fromarray(as_bytes(np.asarray(picture, dtype=np.float32)))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def as_bytes(values: Floats, span: tuple[float, float] | None = None) -> Pixels:
    """Values stretched so that `span`, by default their own from 0 up, runs from 0 to 255."""
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    low, high = span or (min(values.min(), 0), values.max())
    return np.clip(np.rint((values - low) * (255 / (high - low or 1))), 0, 255).astype(np.uint8)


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
