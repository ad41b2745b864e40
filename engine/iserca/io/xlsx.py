"""Writes an Excel sheet a column at a time. XlsxWriter, which goes by cells, makes the rest."""

import io
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from iserca.errors import InputError
from iserca.table.cells import NO_TEXT, as_text, is_number, is_text, matches, text_buffers

_ROWS, _COLUMNS, _LETTERS = 1_048_576, 16_384, 32_767
_DIGITS = 15  # Excel keeps no more
_FORMATS = [*("0." + "0" * n for n in range(1, _DIGITS + 1)), "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"]
_DAY_OF_1970, _FIRST_TRUE_DAY = 25_569, 61  # Excel believes in February 29, 1900
_SHEET = "xl/worksheets/sheet1.xml"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ESCAPES |= {chr(c): f"_x{c:04X}_" for c in (*range(32), 0xFFFE, 0xFFFF) if chr(c) not in "\t\n"}


def write_sheet(
    path: Path, batches: Iterable[list[pa.Array]], marks: list[str | None], n_rows: int
) -> None:
    """`marks` has the decimal mark of each column of text that is to hold numbers."""
    _check_size(n_rows + 1 > _ROWS or len(marks) > _COLUMNS)
    with (
        ZipFile(_empty_workbook()) as empty,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for member in empty.namelist():
            if member != _SHEET:
                book.writestr(member, empty.read(member))
        head, _, rest = empty.read(_SHEET).partition(b"<sheetData>")
        with book.open(
            _SHEET, "w", force_zip64=n_rows * len(marks) > 20_000_000 or not n_rows
        ) as sheet:
            sheet.write(
                head[: head.index(b"<dimension")]
                + head[head.index(b"<sheetViews") :]
                + b"<sheetData>"
            )
            written = 0
            for columns in batches:
                cells = [
                    _cells(c, mark if written else None)
                    for c, mark in zip(columns, marks, strict=True)
                ]
                _check_size((written := written + len(columns[0])) > _ROWS)
                sheet.write(text_buffers(_joined("<row>", *cells, "</row>"))[1])
            sheet.write(rest[rest.index(b"</sheetData>") :])


def _check_size(is_too_large: bool) -> None:
    if is_too_large:
        raise InputError(
            f"An Excel sheet holds {_ROWS - 1:,} rows of {_COLUMNS:,} columns, and "
            f"{_LETTERS:,} characters in a cell. Write CSV or Parquet instead."
        )


def _empty_workbook() -> io.BytesIO:
    """Its styles are `_FORMATS`, counted from 1."""
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for at, code in enumerate(_FORMATS):
            sheet.write_number(0, at, 0, book.add_format({"num_format": code}))
    return file


def _cells(column: pa.Array, mark: str | None) -> pa.Array:
    """Each value in its own type. Text is never taken for a formula or a link."""
    kind, text = column.type, as_text(column).cast(pa.string())
    if pa.types.is_boolean(kind):
        typed = _joined('<c t="b"><v>', column.cast(pa.int8()).cast(pa.string()), "</v></c>")
    elif pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
        moments = column.cast(pa.timestamp("ms"), safe=False).cast(pa.int64())
        days = pc.add(pc.divide(moments.cast(pa.float64()), 86_400_000), _DAY_OF_1970)
        serial = pc.if_else(pc.less(days, _FIRST_TRUE_DAY), NO_TEXT, days.cast(pa.string()))
        typed = _joined(
            f'<c s="{_DIGITS + 1 + pa.types.is_timestamp(kind)}"><v>', serial, "</v></c>"
        )
    elif is_number(kind) or (mark and is_text(kind)):
        typed = _number_cells(
            pc.replace_substring(text, ",", ".") if mark == "," else text, text, mark
        )
    else:
        typed = pa.nulls(len(text), pa.string())
    if typed.null_count > text.null_count:
        typed = pc.coalesce(typed, _text_cells(pc.if_else(typed.is_null(), text, NO_TEXT)))
    return typed.fill_null("<c/>")


def _number_cells(plain: pa.Array, written: pa.Array, mark: str | None) -> pa.Array:
    """Null for what a number would respell, such as 007. 1.50 keeps its zero."""
    pattern = rf"^-?(0|[1-9]\d{{0,{_DIGITS - 1}}})([{mark or '.'}]\d+)?([eE][-+]?\d\d?)?$"
    starts = pa.scalar("<c><v>")
    if (has_zero := matches(plain, rf"\.\d{{0,{_DIGITS - 1}}}0$")).any():
        decimals = (
            np.asarray(
                pc.subtract(pc.binary_length(plain), pc.find_substring(plain, ".")).fill_null(1)
            )
            - 1
        )
        tags = pa.array(["<c><v>", *(f'<c s="{n}"><v>' for n in range(1, _DIGITS + 1))])
        starts = tags.take(decimals * has_zero)
    return pc.if_else(matches(written, pattern), _joined(starts, plain, "</v></c>"), NO_TEXT)


def _text_cells(text: pa.Array) -> pa.Array:
    _check_size((pc.max(pc.utf8_length(text)).as_py() or 0) > _LETTERS)
    text = pc.replace_substring_regex(text, "(_x[0-9a-fA-F]{4}_)", r"_x005F\1")
    present = text_buffers(text)[1]
    for letter, escape in _ESCAPES.items():
        if letter.encode() in present:
            text = pc.replace_substring(text, letter, escape)
    cells = _joined('<c t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")
    return pc.if_else(pc.equal(text, ""), NO_TEXT, cells)


def _joined(*parts: object) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
