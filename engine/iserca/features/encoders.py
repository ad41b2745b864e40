"""Texts and pictures as the unit vectors of a pretrained model. Nothing here downloads one.

A built-in model runs with 8-bit weights. Named without a revision, as projects of format 1 do,
it runs at full precision and on the whole middle square, as it did for their stored vectors.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from PIL import Image
from threadpoolctl import threadpool_limits

from iserca.arrays import Floats, unit
from iserca.errors import InputError, reason
from iserca.features.pretrained import libraries, models, networks
from iserca.progress import Progress, silent
from iserca.table.cells import meaningful

ROWS_A_STEP = {"pictures": 16, "texts": 256}  # a second or two of work, the most that Cancel loses
SIDE, SMALL_SIDE = 224, 168  # of the square that the built-in picture model looks at

_MOST_TOKENS = 256  # sentence encoders are trained on no more
_LONGEST_TEXT = 20_000  # characters: past any model's tokens, and still quick to split
_CROP = 224 / 256  # the share of the shorter side that DINOv2's own preprocessing keeps
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
_MOST_THREADS = 8

T = TypeVar("T")
Encoder = Callable[[Sequence[Any]], Floats]


def require(model: str, allowed: bool = False, progress: Progress = silent) -> str:
    """Make sure that a model can run, by a download if that is allowed. Gives `name@revision`."""
    if (name := models.split(model)[0]) not in models.BUILT_IN:
        libraries.require_extra(name)
    return models.require(model, allowed, progress)


def encode_texts(model: str, cells: pa.Array) -> Floats:
    texts = [text[:_LONGEST_TEXT] for text in meaningful(cells).fill_null("").to_pylist()]
    return unit(_load(model, None)(texts))


def encode_pictures(model: str, pictures: Sequence[Image.Image], side: int = SIDE) -> Floats:
    return unit(_load(model, side)(pictures))


def in_threads(function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(function, items))


@lru_cache(2)
def _load(model: str, side: int | None) -> Encoder:
    """The encoder of texts, or with a `side` of pictures."""
    name, revision = models.split(model)
    built_in, folder = models.BUILT_IN.get(name), models.locate(require(model))[1]
    try:
        if not built_in:
            return (
                libraries.picture_encoder(folder) if side else libraries.text_encoder(name, folder)
            )
        if bool(side) != (built_in is models.PHOTOGRAPHS):
            raise ValueError(f"it is not made for {'pictures' if side else 'texts'}")
        weights, is_pinned = folder / "model.safetensors", revision is not None
        run = _of_pictures(weights, is_pinned, side) if side else _of_texts(weights, is_pinned)
    except Exception as error:  # each of these libraries has kinds of its own
        raise InputError(f"Cannot load the model {name!r}: {reason(error)}.") from error

    def encode(items: Sequence[Any]) -> Floats:
        with threadpool_limits(1):  # the rows already share the cores
            return run(items)

    return encode


def _of_texts(weights: Path, quantized: bool) -> Encoder:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(weights.with_name("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    network = networks.bert(weights, quantized)

    def encode(texts: Sequence[str]) -> Floats:
        ids = [tokenizer.encode(text).ids for text in texts]
        batches = networks.batches(np.array(list(map(len, ids))))
        vectors = in_threads(network, [np.array([ids[row] for row in rows]) for rows in batches])
        return np.vstack(vectors)[np.argsort(np.concatenate(batches))]

    return encode


def _of_pictures(weights: Path, is_pinned: bool, side: int) -> Encoder:
    network = networks.dinov2(weights, is_pinned, side)

    def encode(picture: Image.Image) -> Floats:
        x, y = picture.width / 2, picture.height / 2
        reach = min(x, y) * (_CROP if is_pinned and side == SIDE else 1)
        box = (x - reach, y - reach, x + reach, y + reach)
        square = picture.convert("RGB").resize((side, side), Image.Resampling.BICUBIC, box)
        return network((np.asarray(square) - _MEAN) / _SPREAD)

    return lambda pictures: np.array(in_threads(encode, pictures))


def countdown(doing: str, progress: Progress) -> Callable[[int, int], None]:
    """A reporter of (done, total) that adds the time left."""
    marks: list[tuple[float, int]] = []

    def report(done: int, total: int) -> None:
        marks.append((time.monotonic(), done))
        text = f"{doing}: {done:,} of {total:,}"
        if len(marks) > 2 and done > marks[1][1]:  # the first step also loads the model
            (began, first), (now, _) = marks[1], marks[-1]
            seconds = (now - began) / (done - first) * (total - done)
            left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
            text += f", about {left} left"
        progress(text, done / total)

    return report
