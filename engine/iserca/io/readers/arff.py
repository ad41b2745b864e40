"""Weka's ARFF files. SciPy's reader refuses texts and sparse rows."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from iserca.edits import Role
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.readers.raw import RawTable, batched
from iserca.io.readers.text import encoding_of

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_BEFORE_COMMENT = re.compile(rf"(?:(?<!\w)(?:{_QUOTED})|[^%])*")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,\t]*?)\s*[,\t]")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    notes: list[str] = []
    encoding = encoding_of(path, options.encoding, notes)
    names, zeros, nominal = [], [], set()
    with path.open(encoding=encoding) as file:
        for header_lines, line in enumerate(file, start=1):  # noqa: B007 (used below)
            if found := _ATTRIBUTE.match(line):
                names.append(_unquoted(found[1]))
                is_nominal = found[2].startswith("{")
                zeros.append(_cells(_bare(found[2]).strip("{}"))[0] if is_nominal else "0")
                nominal |= {names[-1]} if is_nominal else set()
            elif names and line.strip().lower().startswith("@data"):
                break
        else:
            raise InputError(f"{path.name} is not ARFF: it lacks @attribute lines, or @data.")
        n_rows = sum(line.lstrip()[:1] not in "%" for line in file)

    def rows() -> Iterator[list[str]]:
        with path.open(encoding=encoding) as file:
            for number, line in islice(enumerate(file, start=1), header_lines, None):
                if line := _WEIGHT.sub("", _bare(line)):
                    row = _sparse(line, zeros) if line.startswith("{") else _cells(line)
                    if len(row) < len(names) or any(row[len(names) :]):
                        raise InputError(
                            f"Line {number} of {path.name} does not have one value for each of "
                            f"the {len(names)} attributes."
                        )
                    yield row

    table = RawTable(names, batched(rows(), len(names), n_rows), (n_rows, len(names)), notes)
    table.nominal, table.reading = nominal, {"encoding": encoding}
    if names[-1] in nominal and len(names) > 1 and "class" not in map(str.lower, names):
        table.roles[names[-1]] = Role.TRUTH  # as Weka takes it
    return table


def _bare(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _cells(line: str) -> list[str]:
    return [_unquoted(cell) for cell in _CELL.findall(line + ",")]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[0] != cell[-1]:
        return "" if cell == "?" else cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _sparse(line: str, zeros: list[str]) -> list[str]:
    row = list(zeros)
    for position, value in _SPARSE_CELL.findall(line):
        if int(position) >= len(row):
            return []
        row[int(position)] = _unquoted(value.strip())
    return row
