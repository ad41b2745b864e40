"""JSON Lines, and JSON files that hold one list of records."""

import json
from collections.abc import Iterator
from pathlib import Path

from iserca.data.errors import InputError
from iserca.data.limits import check_size
from iserca.data.options import ReadOptions
from iserca.data.readers.source import Batch, Source, batched
from iserca.data.readers.text import encoding_of

Record = dict[str, object]

_KEY_SAMPLE = 100_000  # records whose keys are the columns


def read_json(path: Path, options: ReadOptions) -> Source:
    encoding = encoding_of(path)
    keys: dict[str, None] = {}
    width = count = 0
    for count, (record, _) in enumerate(_records(path, encoding), start=1):
        if not record.keys() <= keys.keys():
            keys |= dict.fromkeys(record)
            check_size(count, len(keys))
            width = max(width, sum(len(v) if isinstance(v, list) else 1 for v in record.values()))
        if count == _KEY_SAMPLE:
            break
    if not keys:
        raise InputError(f"{path.name} is empty.")
    done = 0.0

    def rows() -> Iterator[list[object]]:
        nonlocal done
        for number, (record, fraction) in enumerate(_records(path, encoding), start=1):
            if not record.keys() <= keys.keys():
                raise InputError(
                    f"Record {number:,} of {path.name} has the key {min(record.keys() - keys)!r}, "
                    f"which none of the first {_KEY_SAMPLE:,} has. Add it to the first record."
                )
            done = fraction
            yield [record.get(key) for key in keys]

    batches = (Batch(columns, done) for columns in batched(rows(), len(keys), width))
    return Source(list(keys), batches, (count, width), folder=path.parent)


def _records(path: Path, encoding: str) -> Iterator[tuple[Record, float]]:
    """Each record, with the fraction of the file that has been read."""
    size, done = path.stat().st_size, 0
    with path.open(encoding=encoding) as file:
        is_list = file.read(1000).lstrip().startswith("[")
        file.seek(0)
        for number, line in enumerate([file.read()] if is_list else file):
            done += len(line)
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except json.JSONDecodeError as error:
                where = f"Line {number + (error.lineno if is_list else 1)} of {path.name}"
                raise InputError(
                    f"{where} is not valid: {error.msg}. Give one JSON object on each line, "
                    "or one list of objects."
                ) from error
            for record in value if is_list else [value]:
                if not isinstance(record, dict):
                    raise InputError(f"Each record of {path.name} must be a JSON object.")
                yield _flat(record), done / size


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
