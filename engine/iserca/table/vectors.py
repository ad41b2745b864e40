"""Cells that hold a list of numbers, such as an embedding: as a list, or as text in brackets."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats
from iserca.table.cells import NO_TEXT, is_number, is_text, meaningful

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|NaN|inf|Infinity)"
_WRITTEN = rf"^\s*\[\s*{_NUMBER}(?:(?:\s*,\s*|\s+){_NUMBER})+\s*\]\s*$"
_AGREEMENT = 0.8  # the share of cells that must have one length


def _lists(cells: pa.Array) -> pa.Array | None:
    if is_text(cells.type):
        written = pc.if_else(pc.match_substring_regex(cells, _WRITTEN), cells, NO_TEXT)
        bare = pc.utf8_trim_whitespace(pc.replace_substring(written, ",", " "))
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.utf8_trim(bare, "[]")))
    is_numbers = pa.types.is_nested(cells.type) and hasattr(cells.type, "value_type")
    return cells if is_numbers and is_number(cells.type.value_type) else None


def vector_width(cells: pa.Array) -> int:
    """The length that nearly all of these cells' lists have; 0 if they are no such lists."""
    if is_text(cells.type):
        if not pc.any(pc.starts_with(cells, "[")).as_py():
            return 0
        cells = meaningful(cells)
    lists = _lists(cells.drop_null())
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
