"""Scaled-down pixels as features."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from iserca.arrays import Floats
from iserca.table import thumbnails
from iserca.table.dataset import THUMBNAILS, Dataset

_SAMPLE = 100  # pictures that decide the size of the pixel features
_GRAY_PIXELS, _COLOR_PIXELS = 32 * 32, 20 * 20  # about a thousand features either way


def stored_pictures(
    dataset: Dataset, start: int, stop: int, side: int | None = None
) -> Iterator[Image.Image]:
    for piece in dataset.store.pieces(THUMBNAILS, start, stop):
        yield from (thumbnails.decode(stored, side) for stored in piece.to_pylist())


def pixel_shape(dataset: Dataset) -> tuple[int, ...]:
    """The size to which pictures are scaled down: the usual proportions, in color if any is."""
    sample = dataset.pictures(range(0, dataset.n_rows, max(1, dataset.n_rows // _SAMPLE))) or []
    in_color = any(one.ndim == 3 and np.ptp(one, axis=2).max() > 8 for one in sample)
    size = np.median([one.shape[:2] for one in sample], axis=0)
    shrink = min(1, math.sqrt((_COLOR_PIXELS if in_color else _GRAY_PIXELS) / size.prod()))
    height, width = (max(1, round(length * shrink)) for length in size)
    return (height, width, 3) if in_color else (height, width)


def scaled_pixels(dataset: Dataset, start: int, stop: int, shape: tuple[int, ...]) -> Floats:
    """The pixels of a range of rows, shape (rows, pixels)."""
    mode, size = "RGB" if len(shape) == 3 else "L", (shape[1], shape[0])
    scaled = [
        np.asarray(picture.convert(mode).resize(size, Image.Resampling.BOX)).ravel()
        for picture in stored_pictures(dataset, start, stop, 2 * max(shape))
    ]
    return np.array(scaled, np.float16)  # exact for 0 to 255
