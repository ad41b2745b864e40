"""Weka's ARFF files: declarations, then CSV. SciPy's reader refuses texts and sparse rows."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.readers.raw import RawRows, RawTable, batched
from iserca.io.readers.text import encoding_of

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    encoding = encoding_of(path)
    names, zeros, nominal = [], [], set()
    with path.open(encoding=encoding) as file:
        for header_lines, line in enumerate(file, start=1):  # noqa: B007 (used below)
            if found := _ATTRIBUTE.match(line.strip()):
                names.append(_cells(found[1])[0])
                is_nominal = found[2].startswith("{")
                zeros.append(_cells(found[2].strip("{} ") or "?")[0] if is_nominal else "0")
                nominal |= {names[-1]} if is_nominal else set()
            elif names and line.strip().lower().startswith("@data"):
                break
        else:
            raise InputError(f"{path.name} is not ARFF: it lacks @attribute lines, or @data.")
    done = 0

    def rows() -> Iterator[list[str]]:
        nonlocal done
        with path.open(encoding=encoding) as file:
            for number, line in islice(enumerate(file, start=1), header_lines, None):
                done += len(line)
                if (line := line.strip()) and not line.startswith("%"):
                    row = _sparse(line, zeros) if line.startswith("{") else _cells(line)
                    if len(row) < len(names) or any(row[len(names) :]):
                        raise InputError(
                            f"Line {number} of {path.name} does not have one value for each of "
                            f"the {len(names)} attributes."
                        )
                    yield row

    size = path.stat().st_size
    batches = (RawRows(columns, done / size) for columns in batched(rows(), len(names)))
    return RawTable(names, batches, (0, len(names)), folder=path.parent, nominal=nominal)


def _cells(line: str) -> list[str]:
    quote = re.search("['\"]", line)
    rows = csv.reader(
        [line], quotechar=quote[0] if quote else "'", escapechar="\\", skipinitialspace=True
    )
    return next(rows, [""])


def _sparse(line: str, zeros: list[str]) -> list[str]:
    row = list(zeros)
    for position, value in _SPARSE_CELL.findall(line):
        if int(position) >= len(row):
            return []
        row[int(position)] = _cells(value)[0]
    return row
