"""A dataset's pictures: scaled down as features, or at their best for an encoder."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from iserca.arrays import Floats
from iserca.features.encoders import SIDE, SMALL_SIDE, in_threads
from iserca.table import thumbnails
from iserca.table.dataset import THUMBNAILS, Dataset

_SAMPLE = 100  # pictures that decide the size of the pixel features
_GRAY_PIXELS, _COLOR_PIXELS = 32 * 32, 20 * 20  # about a thousand features either way
_SMALL = 128  # pixels on the longer side
_ALIGNED = 0.2  # the share of the pictures' contrast that their average keeps
_ORIGINAL_SIDE = 640  # leaves an encoder's square its detail, up to proportions of 5 to 2
_SAME_PICTURE = 8  # the most by which gray levels differ on average, in a coarse copy


def stored_pictures(
    dataset: Dataset, start: int, stop: int, side: int | None = None
) -> Iterator[Image.Image]:
    for piece in dataset.store.pieces(THUMBNAILS, start, stop):
        yield from (thumbnails.decode(stored, side) for stored in piece.to_pylist())


def best_pictures(dataset: Dataset, start: int, stop: int) -> list[Image.Image]:
    """The original of each thumbnail that was scaled down, if its file is there and unchanged."""

    def best(pair: tuple[Image.Image, Path | None]) -> Image.Image:
        stored, path = pair
        if path and max(stored.size) >= thumbnails.SIDE:
            with suppress(Exception):  # Pillow's decoders raise many kinds on damaged files
                original = thumbnails.open_picture(path, _ORIGINAL_SIDE)
                if np.abs(_coarse(original) - _coarse(stored)).mean() < _SAME_PICTURE:
                    return original
        return stored

    paths = map(dataset.original_picture, range(start, stop))
    return in_threads(best, list(zip(stored_pictures(dataset, start, stop), paths, strict=True)))


def _coarse(picture: Image.Image) -> Floats:
    return np.asarray(picture.convert("L").resize((16, 16), Image.Resampling.BOX), np.float32)


def _sample(dataset: Dataset) -> list[thumbnails.Pixels]:
    return dataset.pictures(range(0, dataset.n_rows, max(1, dataset.n_rows // _SAMPLE))) or []


def are_small_and_aligned(dataset: Dataset) -> bool:
    """As digits and faces are. Their average is then a picture too, and pixels compare well."""
    sample = _sample(dataset)
    if np.median([max(one.shape[:2]) for one in sample]) > _SMALL:
        return False
    grays = np.array([_coarse(Image.fromarray(one)).ravel() for one in sample])
    kept = grays.mean(axis=0).var() / max(grays.var(axis=1).mean(), 1e-6)
    return bool(kept > _ALIGNED + (1 - _ALIGNED) / len(sample))  # chance alone keeps 1 / n


def encoder_side(dataset: Dataset) -> int:
    """Enlarging small pictures further adds work and no detail. Less loses purity."""
    usual = np.median([max(one.shape[:2]) for one in _sample(dataset)])
    return SMALL_SIDE if usual <= SMALL_SIDE else SIDE


def pixel_shape(dataset: Dataset) -> tuple[int, ...]:
    """The size to which pictures are scaled down: the usual proportions, in color if any is."""
    sample = _sample(dataset)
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
