"""Finds a run of like-named columns that are the pixels of a picture, or an embedding."""

import math
import re
from collections import defaultdict

import numpy as np

from iserca.io.guessing.describing import Profile
from iserca.table.columns import Kind

_LONG_RUN = 64
_SHORT_RUN = 8  # enough, if their name says so
_LIKE_SPREADS = 3  # the widest of an embedding's dimensions, over the usual one
_PIXEL = ("pixel", "px", "pix")
_EMBEDDING = r"emb|embed|embedding|dim|vec|vector|pc|latent|z"


def is_embedding(words: str, width: int) -> bool:
    """Whether the name or the length of a column's lists says so."""
    return width >= _LONG_RUN or bool(re.search(rf"\b({_EMBEDDING}|feature)s?\b", words))


def common_scale_run(
    profiles: list[Profile], image_shape: tuple[int, ...] | None
) -> tuple[set[str], tuple[int, ...] | None]:
    """The names of such columns, and the pixels' shape if it is known."""
    runs = defaultdict(list)
    for profile in profiles:
        if profile.column.kind == Kind.NUMBER:
            runs[profile.words].append(profile)
    stem, run = max(runs.items(), key=lambda item: len(item[1]), default=("", []))
    names = {p.name for p in run}
    if image_shape and math.prod(image_shape) == len(run):
        return names, image_shape
    is_named = re.fullmatch(_EMBEDDING, stem) and len(run) >= _SHORT_RUN
    if len(run) < _LONG_RUN and not is_named:
        return set(), None
    highs, spreads = [p.high for p in run], [p.column.spread for p in run]
    is_full = min(p.low for p in run) == 0 and np.median(highs) >= max(highs) / 2  # none towers
    is_bytes = is_full and all(p.whole for p in run) and 15 <= max(highs) <= 255
    is_pixels = is_bytes or stem in _PIXEL or (is_full and max(highs) == 1)
    if not (is_pixels or is_named or max(spreads) <= _LIKE_SPREADS * np.median(spreads)):
        return set(), None
    side = math.isqrt(len(run))
    is_square = is_pixels and side**2 == len(run) and (is_bytes or side >= 16 or stem in _PIXEL)
    return names, (side, side) if is_square else None
