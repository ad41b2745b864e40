"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from iserca.errors import InputError, listing
from iserca.io.options import ReadOptions
from iserca.io.readers.layout import HEAD_ROWS, find_layout
from iserca.io.readers.raw import RawRows, RawTable, batched
from iserca.io.readers.rows import data_rows
from iserca.table.cells import value_text
from iserca.table.limits import MAX_CELLS

_TABLE_ROWS = 20  # a shorter sheet may be notes, so a larger one is looked for
_ABOUT = re.compile(r"(?i)code ?book|dictionary|read ?me|legend|meta ?data|^(notes?|info|about)$")


def read_excel(path: Path, options: ReadOptions) -> RawTable:
    _refuse_vast_sheets(path)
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

    rows = _rows(sheet)
    head = list(islice(rows, HEAD_ROWS))
    layout = find_layout([[value_text(c) or "" for c in row] for row in head], options.header)

    def batches() -> Iterator[RawRows]:
        done = 0
        for columns in batched(chain(head[layout.start :], rows), len(layout.names)):
            done += len(columns[0])
            yield RawRows(columns, min(done / sheet.height, 1))

    return RawTable(
        layout.names,
        data_rows(batches(), layout.names, layout.notes),
        (sheet.height - HEAD_ROWS, sheet.width),
        layout.notes,
        sheets=tuple(names),
        sheet=sheet.name,
        folder=path.parent,
    )


def _first_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    largest, most = None, 0
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.height >= _TABLE_ROWS and sheet.width > 1:
            return sheet
        if sheet.height * sheet.width > most and any(_rows(sheet)):
            largest, most = sheet, sheet.height * sheet.width
    return largest


def _rows(sheet: CalamineSheet) -> Iterator[list[object]]:
    """From the first row that is not empty. Empty cells are None, so that columns keep a type."""
    has_begun = False
    for row in sheet.iter_rows():
        has_begun = has_begun or any(str(cell).strip() for cell in row)
        if has_begun:
            yield [None if cell == "" else cell for cell in row]


def _refuse_vast_sheets(path: Path) -> None:
    """Calamine sets memory aside for a sheet's whole rectangle, however few cells are filled."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                with archive.open(member) as stream:
                    last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
                if last:
                    width = sum((code - 64) * 26**at for at, code in enumerate(last[1][::-1]))
                    if width * int(last[2]) > MAX_CELLS:
                        raise InputError(
                            f"A sheet of {path.name} spans more than {MAX_CELLS:,} cells, the "
                            f"limit. Delete stray cells near {(last[1] + last[2]).decode()}."
                        )
