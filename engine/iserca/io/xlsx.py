"""Writes an Excel sheet a column at a time. XlsxWriter, which goes by cells, makes the rest."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from iserca.errors import InputError
from iserca.io.guessing.numbers import respelled
from iserca.table.cells import NO_TEXT, as_text, is_number, is_text, matches, text_buffers

_ROWS, _COLUMNS, _LETTERS = 1_048_576, 16_384, 32_767
_DIGITS = 15  # Excel keeps no more
_FORMATS = [*("0." + "0" * n for n in range(1, _DIGITS + 1)), "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"]
_DAY_OF_1970, _FIRST_TRUE_DAY = 25_569, 61  # Excel believes in February 29, 1900
_PLAIN_ZIP_CELLS = 20_000_000  # stay under the 2 GB past which a ZIP file needs its 64-bit form
_SHEET = "xl/worksheets/sheet1.xml"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ESCAPES |= {chr(c): f"_x{c:04X}_" for c in (*range(32), 0xFFFE, 0xFFFF) if chr(c) not in "\t\n"}


def write_sheet(
    path: Path, batches: Iterable[list[pa.Array]], marks: list[str | None], n_rows: int
) -> None:
    """`marks` has the decimal mark of each column of text that is to hold numbers."""
    _check_size(n_rows + 1 > _ROWS or len(marks) > _COLUMNS)
    empty, written = ZipFile(_empty_workbook()), 0
    xml = re.sub(rb"<dimension [^>]*>", b"", empty.read(_SHEET))
    head, _, tail = re.split(rb"(?<=<sheetData>)(.*)(?=</sheetData>)", xml)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for member in filter(_SHEET.__ne__, empty.namelist()):
            book.writestr(member, empty.read(member))
        may_be_huge = (n_rows or _ROWS) * len(marks) > _PLAIN_ZIP_CELLS
        with book.open(_SHEET, "w", force_zip64=may_be_huge) as sheet:
            sheet.write(head)
            for columns in batches:
                cells = map(_cells, columns, marks if written else [None] * len(marks))
                _check_size((written := written + len(columns[0])) > _ROWS)
                sheet.write(text_buffers(_joined("<row>", *cells, "</row>"))[1])
            sheet.write(tail)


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
        typed = _number_cells(respelled(text, mark if mark and is_text(kind) else "."))
    else:
        typed = pa.nulls(len(text), pa.string())
    if typed.null_count > text.null_count:
        typed = pc.coalesce(typed, _text_cells(pc.if_else(typed.is_null(), text, NO_TEXT)))
    return typed.fill_null("<c/>")


def _number_cells(numbers: pa.Array) -> pa.Array:
    """1.50 keeps its zero."""
    has_zero = matches(numbers, rf"\.\d{{0,{_DIGITS - 1}}}0$")
    decimals = pc.subtract(pc.binary_length(numbers), pc.find_substring(numbers, "."))
    tags = pa.array(["<c><v>", *(f'<c s="{n}"><v>' for n in range(1, _DIGITS + 1))])
    return _joined(
        tags.take((decimals.fill_null(0).to_numpy() - 1) * has_zero), numbers, "</v></c>"
    )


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
