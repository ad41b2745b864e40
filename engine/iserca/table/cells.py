"""Cells of any type as text, and which of them say that a value is missing."""

import json
from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Ints, Mask, lookup

# In lower case. "None" is left out: it is as often a real category.
MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#n/d", "#n/b", "#valeur!", "#¡valor!", "#valore!"}
)
NO_TEXT = pa.nulls(1, pa.string())[0]
_TO_FLOATS = pc.CastOptions.unsafe(pa.float64())  # making these takes longer than a short cast
_COMMON_GAPS = ("", "NA", "?", "N/A", "null", "NULL")
_GLANCE = 30  # cells that are tried before a whole column is


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_number(kind: pa.DataType) -> bool:
    types = pa.types
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))


def as_text(cells: pa.Array) -> pa.Array:
    """Cells as strings, with nulls kept."""
    kind = cells.type
    if is_text(kind):
        return cells
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if pa.types.is_float64(kind):  # Arrow writes long whole numbers, such as ids, as 1e+10
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        digits = pc.if_else(whole, cells, 0.0).cast(pa.int64()).cast(pa.string())
        return pc.if_else(whole, digits, cells.cast(pa.string()))
    if is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return cells.cast(pa.string())
    return pa.array([value_text(value) for value in cells.to_pylist()], pa.string())


def value_text(value: object) -> str | None:
    """A Python value as a cell's text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value)


def text_buffers(text: pa.Array) -> tuple[Ints, bytes]:
    """Where each string starts and the last one ends, and all of them, one after another."""
    _, ends, letters = text.buffers()
    offsets = np.frombuffer(ends, np.int32, len(text) + 1, 4 * text.offset)
    return offsets, letters[offsets[0] : offsets[-1]].to_pybytes() if letters else b""


def as_floats(cells: pa.Array) -> Floats:
    """Numbers, or texts that are plain numbers, with NaN for null."""
    values: Floats = pc.call_function("cast", [cells], _TO_FLOATS).to_numpy(zero_copy_only=False)
    return values


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The values of numbers as a program writes them. None if any cell needs more thought."""

    def parse(text: pa.Array) -> Floats:
        if len(text) > 20 * _GLANCE:
            as_floats(text[:_GLANCE])  # fails sooner: Arrow goes on after a bad cell
        return as_floats(text)

    if is_number(cells.type) or is_text(cells.type):
        with suppress(pa.ArrowInvalid):
            return parse(cells)
        with suppress(pa.ArrowInvalid):
            return parse(pc.if_else(pc.is_in(cells, pa.array(_COMMON_GAPS)), NO_TEXT, cells))
    return None


def matches(text: pa.Array, pattern: str) -> Mask:
    """Which cells hold the pattern. Null ones do not."""
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def common_type(kinds: set[pa.DataType]) -> pa.DataType:
    """The type that holds cells of all these types."""
    kinds = kinds - {pa.null()}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(pa.types.is_integer(kind) for kind in kinds):
        return pa.int64()
    if kinds and all(is_number(kind) for kind in kinds):
        return pa.float64()
    return pa.string()


def converted(cells: pa.Array, kind: pa.DataType) -> pa.Array:
    """Cells in a type that `common_type` chose."""
    if cells.type == kind:
        return cells
    return (as_text(cells) if is_text(kind) else cells).cast(kind, safe=False)


def joined(pieces: Sequence[pa.Array]) -> pa.Array:
    """One array from the pieces of a column, whose types differ if they came from two files."""
    if len(pieces) == 1 and pieces[0].type != pa.null():
        return pieces[0]
    kind = common_type({piece.type for piece in pieces})
    if is_text(kind) and sum(piece.nbytes for piece in pieces) > 2**30:
        kind = pa.large_string()
    pieces = [converted(piece, kind) for piece in pieces]
    return pa.concat_arrays([pa.array([], kind), *pieces])


def meaningful(cells: pa.Array) -> pa.Array:
    """Cells as trimmed text, null where missing."""
    text = pc.utf8_trim_whitespace(as_text(cells))
    if pc.all(pc.string_is_ascii(text)).as_py() is False:  # macOS keeps accents as separate marks
        text = pa.array([cell and normalize("NFC", cell) for cell in text.to_pylist()], text.type)
    start = pc.utf8_lower(pc.utf8_slice_codeunits(text, 0, 9))  # longer than any of MISSING
    return pc.if_else(pc.is_in(start, pa.array(list(MISSING))), NO_TEXT, text)


def loose_positions(texts: pa.Array, known: pa.Array) -> Ints:
    """Where each text is among the known ones, or -1. Programs respell True as TRUE, 1 as 1.0."""

    def loose(cells: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(pc.utf8_lower(cells), r"^0*(\d+)(\.0+)?$", r"\1")

    found = pc.index_in(texts, known)
    if found.null_count and len(pc.unique(bare := loose(known))) == len(known):
        found = pc.coalesce(found, pc.index_in(loose(texts), bare))
    return np.asarray(found.fill_null(-1))


def encoded(cells: pa.Array) -> tuple[Ints, pa.Array]:
    """A code for each cell (-1 where missing), and the distinct texts in order of appearance."""
    written = pc.dictionary_encode(as_text(cells))
    distinct = pc.dictionary_encode(meaningful(written.dictionary))
    codes = distinct.indices.fill_null(-1).to_numpy()
    return lookup(codes, written.indices.fill_null(-1).to_numpy(), -1), distinct.dictionary
