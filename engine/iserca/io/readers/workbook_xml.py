"""What Calamine does not tell of an XLSX file: the size of its sheets, and zero-padded cells."""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from iserca.errors import InputError
from iserca.table.limits import MAX_CELLS

_PADDED = re.compile(r"0[-0 \\]*0")  # such as 00000 or 000\-0000
_UNSEEN = re.compile(r"\[.*?\]|_.|;.*")  # locales, spacing, and the formats of other values


def refuse_vast_sheets(path: Path) -> None:
    """Calamine sets memory aside for a sheet's whole rectangle, however few cells are filled."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for member in filter(re.compile(r"xl/worksheets/.*\.xml$").match, archive.namelist()):
            with archive.open(member) as stream:
                last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_CELLS:
                raise InputError(
                    f"A sheet of {path.name} spans more than {MAX_CELLS:,} cells, the "
                    f"limit. Delete stray cells near {(last[1] + last[2]).decode()}."
                )


def padded_cells(path: Path, sheet: str) -> dict[int, dict[int, str]]:
    """The format of each cell that shows zeros in front, by its row and its column from 0."""
    cells: dict[int, dict[int, str]] = {}
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not is_zipfile(path):
        return cells
    with ZipFile(path) as archive:

        def listed(member: str, tags: str) -> list[dict[str, str]]:
            xml = archive.read(member) if member in archive.namelist() else b"<none/>"
            return [element.attrib for element in ElementTree.fromstring(xml).iterfind(tags)]

        codes = {f["numFmtId"]: f["formatCode"] for f in listed("xl/styles.xml", "*/{*}numFmt")}
        used = (style.get("numFmtId", "") for style in listed("xl/styles.xml", "{*}cellXfs/*"))
        styles = [_UNSEEN.sub("", codes.get(number, "")) for number in used]
        if not any(map(_PADDED.fullmatch, styles)):
            return cells
        entry = next(s for s in listed("xl/workbook.xml", "{*}sheets/*") if s["name"] == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(
            r["Target"] for r in listed("xl/_rels/workbook.xml.rels", "*") if r["Id"] == link
        )
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    wanted = "|".join(str(at) for at, code in enumerate(styles) if _PADDED.fullmatch(code))
    for cell in re.finditer(rf'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*? s="({wanted})"'.encode(), xml):
        cells.setdefault(int(cell[2]) - 1, {})[_column_number(cell[1]) - 1] = styles[int(cell[3])]
    return cells


def shown(value: object, code: str) -> object:
    """A whole number as such a format shows it."""
    if not isinstance(value, int | float) or value < 0 or value % 1:
        return value
    digits = str(int(value)).zfill(code.count("0"))
    extra = len(digits) - code.count("0")
    return digits[:extra] + code.replace("\\", "").replace("0", "{}").format(*digits[extra:])


def _column_number(letters: bytes) -> int:
    return int(sum((code - 64) * 26**at for at, code in enumerate(letters[::-1])))
