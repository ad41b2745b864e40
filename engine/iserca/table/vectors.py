"""Cells that hold a list of numbers, such as an embedding: as a list, or as text in brackets."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Ints
from iserca.table.cells import NO_TEXT, is_number, is_text, meaningful

NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|NaN|inf|Infinity)"
_WRAPPER = r"\b[a-z][\w.]*\(|, \w+=[^)]*"  # of array([1, 2], dtype=float32) and the like
_BARE = rf"{NUMBER}(?:[\s,;]+{NUMBER}){{7,}}"  # fewer might be a phone number
_WRITTEN = rf"^\s*(?:[\[{{][\s\[]*{NUMBER}(?:[\s,\[\]]+{NUMBER})+[\s\]]*[\]}}]|{_BARE})\s*$"
_AGREEMENT = 0.8  # the share of cells that must have one length


def _lists(cells: pa.Array) -> pa.Array | None:
    """Each cell's numbers as one flat list, however deeply they are nested."""
    if is_text(cells.type):
        if pc.any(pc.match_substring(cells, "(")).as_py():
            cells = pc.replace_substring_regex(cells, rf"{_WRAPPER}|\)", "")
        cells = pc.if_else(pc.match_substring_regex(cells, _WRITTEN), cells, NO_TEXT)
        for mark in ",;[]{}":
            cells = pc.replace_substring(cells, mark, " ")
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(cells))
    if not (pa.types.is_nested(cells.type) and hasattr(cells.type, "value_type")):
        return None
    if is_number(cells.type.value_type):
        return cells
    if is_text(cells.type.value_type) or (inner := _lists(cells.flatten())) is None:
        return None
    offsets = _offsets(inner)[_offsets(cells)]
    return pa.LargeListArray.from_arrays(offsets, inner.flatten(), mask=cells.is_null())


def _offsets(lists: pa.Array) -> Ints:
    return np.pad(np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy()), (1, 0))


def vector_width(cells: pa.Array) -> int:
    """The length that nearly all of these cells' lists have; 0 if they are no such lists."""
    lists = _lists((meaningful(cells) if is_text(cells.type) else cells).drop_null())
    if lists is None or not len(lists):
        return 0
    counts = np.bincount(pc.list_value_length(lists).fill_null(0).to_numpy())
    width = int(counts.argmax())
    return width if width > 1 and counts[width] >= _AGREEMENT * len(lists) else 0


def vector_rows(cells: pa.Array, width: int) -> Floats:
    """Shape (cells, width), with NaN for a cell that is not a list of that length."""
    matrix = np.full((len(cells), width), np.nan)
    if (lists := _lists(cells)) is not None:
        fits = pc.equal(pc.list_value_length(lists), width).fill_null(False)
        flat = lists.filter(fits).flatten().cast(pa.float64(), safe=False)
        rows = flat.to_numpy(zero_copy_only=False).reshape(-1, width)
        matrix[fits.to_numpy(zero_copy_only=False)] = rows
    return matrix
