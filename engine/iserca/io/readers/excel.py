"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from iserca.errors import InputError, listing
from iserca.io.options import ReadOptions
from iserca.io.readers.layout import find_layout, head_rows
from iserca.io.readers.raw import RawTable, batched
from iserca.io.readers.rows import table_of
from iserca.io.readers.workbook_xml import padded_cells, refuse_vast_sheets, shown
from iserca.table.cells import value_text

_TABLE_ROWS = 20  # a shorter sheet may be notes, so a larger one is looked for
_ABOUT = re.compile(r"(?i)code ?book|dictionary|read ?me|legend|meta ?data|^(notes?|info|about)$")


def read_excel(path: Path, options: ReadOptions) -> RawTable:
    refuse_vast_sheets(path)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in listed]
        if options.sheet not in (None, *names):
            raise InputError(
                f"{path.name} has no sheet {options.sheet!r}. Its sheets are: {listing(names)}."
            )
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        visible = [name for name in visible if not _ABOUT.search(name)] or visible
        sheet = _first_table(book, [options.sheet] if options.sheet else visible or names)
    if sheet is None:
        raise InputError(f"{path.name} is empty{' on that sheet' if options.sheet else ''}.")

    rows = _rows(sheet, padded_cells(path, sheet.name))
    head = list(islice(rows, head_rows(options, sheet.width)))
    layout = find_layout([[value_text(cell) or "" for cell in row] for row in head], options)
    body = islice(chain(head, rows), layout.start, layout.stop)
    table = table_of(layout, batched(body, len(layout.names), sheet.height), sheet.height, [])
    return replace(table, sheets=tuple(names), sheet=sheet.name)


def _first_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    largest, most = None, 0
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.height >= _TABLE_ROWS and sheet.width > 1:
            return sheet
        if sheet.height * sheet.width > most and any(map(any, sheet.iter_rows())):
            largest, most = sheet, sheet.height * sheet.width
    return largest


def _rows(sheet: CalamineSheet, padded: dict[int, dict[int, str]]) -> Iterator[list[object]]:
    """From the sheet's first row on. Empty cells are None, so that columns keep a type."""
    left = (sheet.start or (0, 0))[1]
    for at, cells in enumerate(sheet.iter_rows()):
        row: list[object] = [None if cell == "" else cell for cell in cells]
        for column, code in padded.get(at, {}).items():
            if 0 <= column - left < len(row):
                row[column - left] = shown(row[column - left], code)
        yield row
