"""JSON Lines, and JSON files that hold one table."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.readers.raw import RawTable, batched
from iserca.io.readers.text import encoding_of
from iserca.table.limits import check_size

Record = dict[str, object]

_KEY_SAMPLE = 100_000  # records whose keys are the columns
_HEAD_CHARACTERS = 4_000_000  # more than the longest record


def read_json(path: Path, options: ReadOptions) -> RawTable:
    notes: list[str] = []
    encoding = encoding_of(path, options.encoding, notes)
    keys: dict[str, None] = {}
    width = count = 0
    for count, record in enumerate(_records(path, encoding), start=1):
        if not record.keys() <= keys.keys():
            keys |= dict.fromkeys(record)
            check_size(count, len(keys))
            width = max(width, sum(len(v) if isinstance(v, list) else 1 for v in record.values()))
        if count == _KEY_SAMPLE:
            break
    if not keys:
        raise InputError(f"{path.name} is empty.")

    def rows() -> Iterator[list[object]]:
        for number, record in enumerate(_records(path, encoding), start=1):
            if not record.keys() <= keys.keys():
                raise InputError(
                    f"Record {number:,} of {path.name} has the key {min(record.keys() - keys)!r}, "
                    f"which none of the first {_KEY_SAMPLE:,} has. Add it to the first record."
                )
            yield [record.get(key) for key in keys]

    with path.open("rb") as file:
        batches = batched(rows(), len(keys), max(count, sum(1 for _ in file)), width)
    return RawTable(list(keys), batches, (count, width), notes, reading={"encoding": encoding})


def _records(path: Path, encoding: str) -> Iterator[Record]:
    with path.open(encoding=encoding) as file:
        head = file.read(_HEAD_CHARACTERS).lstrip()
        has_lines = path.suffix.lower() != ".json" or re.match(r".*\}\s*\n\s*\{", head)
        is_whole = head.startswith("[") or not has_lines
        file.seek(0)
        for number, line in enumerate([file.read()] if is_whole else file):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except json.JSONDecodeError as error:
                where = f"Line {number + (error.lineno if is_whole else 1)} of {path.name}"
                raise InputError(
                    f"{where} is not valid: {error.msg}. Give one JSON object on each line, "
                    "or one list of objects."
                ) from error
            for record in _table(value) if is_whole else [value]:
                if not isinstance(record, dict):
                    raise InputError(f"Each record of {path.name} must be a JSON object.")
                yield _flat(record)


def _table(document: object) -> Iterable[object]:
    """The records of a document, in the forms that pandas and web services write."""
    match document:
        case list():
            return document
        case {"columns": [*names], "data": [list(), *_] as rows}:
            return (dict(zip(names, row, strict=True)) for row in rows)
        case dict() if document:
            values = document.values()
            if all(isinstance(cells, dict) for cells in values):
                return _keyed(document)
            tables = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
            if tables:
                return max(tables, key=len)
            if all(isinstance(v, list) for v in values) and len(set(map(len, values))) == 1:
                return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    return [document]


def _keyed(document: dict[str, Record]) -> Iterator[Record]:
    """Columns that hold rows, or the reverse. Rows have numbers for keys, or else are more."""

    def row_likeness(keys: Collection[str]) -> tuple[bool, int]:
        return all(map(str.isdecimal, keys)), len(keys)

    inner = {key: None for cells in document.values() for key in cells}
    if row_likeness(inner) >= row_likeness(document):
        document = {row: {name: at.get(row) for name, at in document.items()} for row in inner}
    return ({"": row, **cells} for row, cells in document.items())


def _flat(record: Record) -> Record:
    """Nested objects become columns such as `size.width`."""
    if dict not in map(type, record.values()):
        return record
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flat(value).items()}
        else:
            flat[key] = value
    return flat
