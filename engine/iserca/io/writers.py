"""Tables written as CSV, Excel, Parquet or JSON Lines, a few rows at a time."""

import codecs
import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from iserca.disk.atomic import refuse_overwriting, replacing
from iserca.errors import InputError, counted, reason
from iserca.io.formulas import guarded
from iserca.io.guessing.numbers import respelled
from iserca.io.options import SEPARATORS
from iserca.table.cells import as_text, converted, is_number, is_text, matches, text_buffers

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_as_json = partial(json.dumps, ensure_ascii=False, default=str)


@dataclass(frozen=True)
class Table:
    """What is to be written."""

    names: list[str]
    batches: Iterable[list[pa.Array]]
    n_rows: int = 0  # if known
    numeric: Collection[str] = ()  # columns of text that a spreadsheet should hold as numbers
    decimal: str | None = None  # their decimal mark, which our own numbers get too
    separator: str | None = None  # of the file that the rows came from

    @property
    def marks(self) -> list[str | None]:
        """The decimal mark of each numeric column."""
        mark = "," if self.decimal == "comma" else "."
        return [mark if name in self.numeric else None for name in self.names]


def write_table(path: Path | str, table: Table, protect: Iterable[Path | str] = ()) -> list[str]:
    """In the format that the suffix names. If this fails, an earlier file is left whole.

    Returns notes for the user.
    """
    suffix, n_guarded = check_suffix(path), 0
    with replacing(path, protect) as draft:
        if suffix == ".xlsx":
            from iserca.io.xlsx import write_sheet

            write_sheet(draft, _with_header(table), table.marks, table.n_rows)
        elif suffix == ".parquet":
            _write_parquet(draft, table)
        elif suffix == ".jsonl":
            _write_json_lines(draft, table)
        else:
            name = table.separator if table.separator in ("semicolon", "pipe") else "comma"
            n_guarded = _write_text(draft, table, SEPARATORS[name if suffix == ".csv" else "tab"])
    note = (
        f"Put an apostrophe before {counted(n_guarded, 'cell')} that a spreadsheet would run as a "
        "formula. ISERCA takes it off again; Excel, Parquet and JSON Lines files need none."
    )
    return [note] * bool(n_guarded)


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


def _write_text(path: Path, table: Table, separator: str) -> int:
    """Returns how many cells were guarded."""
    is_ascii, n_guarded = True, 0
    with path.open("w+b") as file:
        for columns in _with_header(table):
            cells, counts = zip(
                *(_field(c, separator, table.decimal) for c in columns), strict=True
            )
            lines = pc.binary_join_element_wise(*cells, separator)
            _, data = text_buffers(pc.binary_join_element_wise(lines, "", "\n"))
            is_ascii, n_guarded = is_ascii and data.isascii(), n_guarded + sum(counts)
            file.write(data)
        if not is_ascii:  # Excel needs a byte-order mark then; other programs prefer none
            with tempfile.TemporaryFile(dir=path.parent) as copy:
                for source, target, start in ((file, copy, b""), (copy, file, codecs.BOM_UTF8)):
                    source.seek(0)
                    target.seek(0)
                    target.write(start)
                    shutil.copyfileobj(source, target)
    return n_guarded


def _with_header(table: Table) -> Iterator[list[pa.Array]]:
    yield [pa.array([name]) for name in table.names]
    yield from (columns for columns in table.batches if len(columns[0]))


def _field(cells: pa.Array, separator: str, decimal: str | None) -> tuple[pa.Array, int]:
    text, n_guarded = as_text(cells).cast(pa.string()).fill_null(""), 0
    if is_number(cells.type) and decimal == "comma":
        text = pc.replace_substring(text, ".", ",")
    if not text_buffers(text)[1].translate(None, b"0123456789.-"):
        return text, 0
    if not is_number(cells.type):
        text, n_guarded = guarded(text)
    # A semicolon too: where that is the spreadsheet's separator, a formula could follow it.
    if (is_special := matches(text, f'[{separator};\t"\r\n]|,\\s*[-+=@]')).any():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(is_special, quoted, text)
    return text, n_guarded


def _write_json_lines(path: Path, table: Table) -> None:
    keys = [f"{', ' if at else '{'}{_as_json(name)}: " for at, name in enumerate(table.names)]
    with path.open("wb") as file:
        for columns in table.batches:
            parts = chain(*zip(keys, map(_json_values, columns, table.marks), strict=True))
            file.write(text_buffers(pc.binary_join_element_wise(*parts, "}\n", ""))[1])


def _json_values(cells: pa.Array, mark: str | None) -> pa.Array:
    """Plain numbers are numbers, as in Excel. JSON has no NaN."""
    if is_number(cells.type):
        text = as_text(cells)
        return pc.if_else(matches(text, r"\d"), text, "null")
    values = pa.nulls(len(cells), pa.string())
    if mark and is_text(cells.type):
        values = pc.if_else(pc.equal(cells, ""), "null", respelled(cells.cast(pa.string()), mark))
    others = map(_as_json, cells.filter(values.is_null()).to_pylist())
    return pc.replace_with_mask(values, values.is_null(), pa.array(others, pa.string()))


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
