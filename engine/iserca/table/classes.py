"""A column's cells as classes: which are the same class, and which say that a row has none."""

import json
import re
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.table.cells import MISSING, as_text

_WHOLE = re.compile(r"(-?\d+)[.,]00?")  # pandas writes 0 as 0.0 in a column with gaps
_MOSTLY_UNKNOWN = 0.75  # more than the negative share of real sentiment data


def class_codes(cells: pa.Array, has_blanks: bool) -> tuple[Ints, list[str]]:
    """A code for each cell (-1 for no class), and the names, in order of appearance.

    Where blanks mark the unknown rows, whatever is written is a class, even NA or -1.
    """
    written = pc.dictionary_encode(as_text(cells).fill_null(""))
    rows = written.indices.to_numpy()
    names = [_class_name(text) for text in written.dictionary.to_pylist()]
    unknown = {""} if has_blanks else set(MISSING)
    if not has_blanks and "-1" in names:
        share = float(np.mean((np.array(names) == "-1")[rows]))
        known = {name for name in names if name.lower() not in unknown}
        unknown |= {"-1"} if _minus_one_is_unknown(known, share) else set()
    classes = list(dict.fromkeys(name for name in names if name.lower() not in unknown))
    code_of = {name: code for code, name in enumerate(classes)}
    return np.array([code_of.get(name, -1) for name in names], np.int32)[rows], classes


def _class_name(text: str) -> str:
    name = normalize("NFC", text.strip())
    if name.startswith("["):  # a list of labels, as JSON or as Python prints it
        with suppress(ValueError, RecursionError):
            labels = json.loads(name if '"' in name else name.replace("'", '"'))
            return ", ".join(sorted(map(str, labels)))
    return whole[1] if (whole := _WHOLE.fullmatch(name)) else name


def _minus_one_is_unknown(names: set[str], share: float) -> bool:
    """scikit-learn marks unknown rows with -1, but on a scale such as -1, 0, 1 it is a class."""
    positive = {name for name in names if name != "0" and not name.startswith("-")}
    is_scale = "1" in positive and all(f"-{name}" in names for name in positive)
    return not is_scale or (names == {"-1", "0", "1"} and share >= _MOSTLY_UNKNOWN)
