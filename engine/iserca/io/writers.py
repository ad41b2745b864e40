"""Tables written as CSV, Excel or Parquet, a few rows at a time."""

import codecs
import datetime
import math
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.disk.atomic import refuse_overwriting, replacing, scratch_folder
from iserca.errors import InputError, reason
from iserca.table.cells import as_text, converted, is_number, is_text, value_text

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")

_FORMULA = r"^(\s*[=@]|\s*[-+].|[\t\r])"
_HARMLESS = r"(?i)^\s*([-+][\d.,' ]*\d[.,]?(e[-+]?\d+)?%?|[-+]inf|-+)\s*$"
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_LETTERS = 1_048_576, 16_384, 32_767
_SHEET_DIGITS = 15  # Excel keeps no more


@dataclass(frozen=True)
class Table:
    """What is to be written."""

    names: list[str]
    batches: Iterable[list[pa.Array]]
    n_rows: int = 0  # if known
    numeric: Collection[str] = ()  # columns of text that a spreadsheet should hold as numbers
    decimal: str | None = None  # their decimal mark


def write_table(path: Path | str, table: Table, protect: Iterable[Path | str] = ()) -> None:
    """In the format that the suffix names. If this fails, an earlier file is left whole."""
    suffix = check_suffix(path)
    with replacing(path, protect) as draft:
        if suffix == ".xlsx":
            _write_excel(draft, table)
        elif suffix == ".parquet":
            _write_parquet(draft, table)
        else:
            _write_text(draft, table, "," if suffix == ".csv" else "\t")


def check_output(path: Path, inputs: Iterable[Path | str]) -> None:
    """Raise now what `write_table` would raise after the long work."""
    refuse_overwriting(path, inputs)
    check_suffix(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def check_suffix(path: Path | str) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot write {Path(path).name}. End it in {', '.join(SUFFIXES)}.")
    return suffix


def _write_text(path: Path, table: Table, delimiter: str) -> None:
    is_ascii = True
    with path.open("w+b") as file:
        for columns in _with_header(table):
            cells = [_field(column, delimiter) for column in columns]
            lines = pc.binary_join_element_wise(*cells, delimiter)
            data = _bytes(pc.binary_join_element_wise(lines, "", "\n"))
            is_ascii = is_ascii and data.isascii()
            file.write(data)
        if not is_ascii:  # Excel needs a byte-order mark then; other programs prefer none
            with tempfile.TemporaryFile(dir=path.parent) as copy:
                for source, target, start in ((file, copy, b""), (copy, file, codecs.BOM_UTF8)):
                    source.seek(0)
                    target.seek(0)
                    target.write(start)
                    shutil.copyfileobj(source, target)


def _with_header(table: Table) -> Iterator[list[pa.Array]]:
    yield [pa.array([name]) for name in table.names]
    yield from (columns for columns in table.batches if len(columns[0]))


def _bytes(text: pa.Array) -> bytes:
    """All the cells, one after another."""
    _, offsets, data = text.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return bytes(data[start:stop].to_pybytes()) if data else b""


def _field(cells: pa.Array, delimiter: str) -> pa.Array:
    text = as_text(cells).cast(pa.string()).fill_null("")
    if is_number(cells.type) or not _bytes(text).translate(None, b"0123456789.-"):
        return text
    matches = pc.match_substring_regex
    if pc.any(is_formula := matches(text, _FORMULA)).as_py():
        is_formula = pc.and_not(is_formula, matches(text, _HARMLESS))
        text = pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
    # A semicolon too: where that is the spreadsheet's separator, a formula could follow it.
    if pc.any(is_special := matches(text, f'[{delimiter};\t"\r\n]')).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(is_special, quoted, text)
    return text


def unescaped(text: pa.Array) -> pa.Array:
    """Cells without the apostrophe that our CSV files put before a would-be formula."""
    return pc.replace_substring_regex(text, r"^'([-+=@])", r"\1")


def _write_parquet(path: Path, table: Table) -> None:
    from pyarrow import parquet

    batches = iter(table.batches)
    columns: list[pa.Array] | None = next(batches)
    kinds = [pa.string() if pa.types.is_null(c.type) else c.type for c in columns or ()]
    schema = pa.schema(zip(table.names, kinds, strict=True))
    repeating = [name for name in table.names if name not in table.numeric]
    with (
        path.open("wb") as file,
        parquet.ParquetWriter(file, schema, use_dictionary=repeating) as writer,
    ):
        while columns is not None:
            try:
                columns = [
                    converted(column, kind) if is_text(kind) else column.cast(kind)
                    for column, kind in zip(columns, kinds, strict=True)
                ]
            except pa.ArrowException as error:
                cause = f"A column changes its type ({reason(error)})"
                raise InputError(f"{cause}, which Parquet cannot hold. Write CSV.") from error
            writer.write_batch(pa.record_batch(columns, schema=schema))
            columns = next(batches, None)


def _write_excel(path: Path, table: Table) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxWriterException

    too_large = InputError(
        f"An Excel sheet holds {_SHEET_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} columns, and "
        f"{_SHEET_LETTERS:,} characters in a cell. Write CSV or Parquet instead."
    )
    if table.n_rows >= _SHEET_ROWS or len(table.names) > _SHEET_COLUMNS:
        raise too_large
    numeric = [name in table.numeric for name in table.names]
    (scratch := scratch_folder(path)).mkdir()
    book = Workbook(path, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
    sheet = _Sheet(book, "," if table.decimal == "comma" else ".")
    batches = (zip(*map(_sheet_values, columns), strict=True) for columns in _with_header(table))
    try:
        for number, row in enumerate(chain.from_iterable(batches)):
            for at, value in enumerate(row):
                if value not in (None, "") and sheet.write(number, at, value, numeric[at]):
                    raise too_large
    finally:
        try:
            book.close()
        except XlsxWriterException as error:
            raise OSError(reason(error)) from error


def _sheet_values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):  # or 0.1 would become 0.100000001
        column = as_text(column).cast(pa.float64())
    if pa.types.is_timestamp(column.type):
        column = as_text(column) if column.type.tz else column.cast(pa.timestamp("us"), safe=False)
    return list(column.to_pylist())


class _Sheet:
    """Writes each value in its own type. Text is never taken for a formula or a link."""

    def __init__(self, book: Any, mark: str) -> None:
        self._sheet = book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._format = cache(lambda pattern: book.add_format({"num_format": pattern}))
        self._number = re.compile(
            rf"-?(?:0|[1-9][0-9]{{0,{_SHEET_DIGITS - 1}}})(?:[{mark}]([0-9]+))?"
        )

    def write(self, row: int, column: int, value: object, numeric: bool) -> Any:
        """Returns what XlsxWriter does: 0, unless the cell does not fit."""
        sheet = self._sheet
        if isinstance(value, str) and numeric and row and (found := self._number.fullmatch(value)):
            decimals = found[1] or ""
            shown = self._format("0." + "0" * len(decimals)) if decimals.endswith("0") else None
            return sheet.write_number(row, column, float(value.replace(",", ".")), shown)
        if isinstance(value, bool):
            return sheet.write_boolean(row, column, value)
        if (isinstance(value, float) and math.isfinite(value)) or (
            isinstance(value, int) and abs(value) < 10**_SHEET_DIGITS
        ):
            return sheet.write_number(row, column, value)
        if isinstance(value, datetime.date) and value.year >= 1900:
            pattern = "yyyy-mm-dd" + " hh:mm:ss" * isinstance(value, datetime.datetime)
            return sheet.write_datetime(row, column, value, self._format(pattern))
        text = value_text(value) or ""
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
            return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        return sheet.write_string(row, column, text)
