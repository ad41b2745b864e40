"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Mask
from iserca.io.guessing.numbers import look_like_numbers
from iserca.table.cells import matches

_FORMULA = r"(\s*[=@]|\s*[-+]+[^-]|[\t\r])"


def guarded(text: pa.Array) -> tuple[pa.Array, int]:
    """The cells, and how many got an apostrophe. Those that have one already get another."""
    if not (found := _formulas(text, "'*")).any():
        return text, 0
    return pc.if_else(found, pc.binary_join_element_wise("'", text, ""), text), int(found.sum())


def unguarded(text: pa.Array) -> tuple[pa.Array, int]:
    """The reverse of `guarded`."""
    if not pa.types.is_string(text.type) or not (found := _formulas(text, "'+")).any():
        return text, 0
    return pc.if_else(found, pc.utf8_slice_codeunits(text, 1), text), int(found.sum())


def _formulas(text: pa.Array, apostrophes: str) -> Mask:
    """A number such as -$5.00 or -3 °C starts like a formula, but can do no harm."""
    found = matches(text, f"^{apostrophes}{_FORMULA}").copy()
    if found.any():
        found[found] = ~look_like_numbers(pc.utf8_ltrim(text.filter(found), "'").to_pylist())
    return found
