"""CSV, TSV and space-separated text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from iserca.errors import InputError, counted
from iserca.io.formulas import unguarded
from iserca.io.options import SEPARATORS, ReadOptions
from iserca.io.readers.dialect import NONE, Dialect, sniff, with_quoting
from iserca.io.readers.layout import RowLayout, find_layout, head_rows
from iserca.io.readers.raw import RawRows, RawTable, batched
from iserca.io.readers.rows import table_of
from iserca.io.readers.text import BLOCK_BYTES, encoding_of
from iserca.table.cells import matches
from iserca.table.limits import check_size

_HEAD_CHARACTERS = 2_000_000  # several rows of the widest table
_SNIFFED_LINES = 2_000
_LONGEST_CELL = 1 << 24
_BLOCK_BYTES_A_COLUMN = 256  # so that a block of a very wide table holds a few dozen rows
_BLOCKS_A_BATCH = 8
_RECORDS = (  # markup, JSON, RIS, MEDLINE, EndNote and BibTeX; fastText and LIBSVM
    r'\s*((?i:<\?xml|<!doctype|<html|%pdf)|\[?\s*\{\s*"\w+":|TY  - |PMID- |%0 |@\w+\{'
    r"|__label__|[-+]?\d+( \d+:[-+.\de]+){2})"
)


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    csv.field_size_limit(_LONGEST_CELL)
    notes: list[str] = []
    encoding = encoding_of(path, options.encoding, notes)
    with path.open(encoding=encoding, newline="") as file:
        head = file.read(_HEAD_CHARACTERS) + file.readline(_LONGEST_CELL)
    if head.count("\0") > len(head) / 100:
        raise InputError(f"{path.name} is not text that can be read. Save it as UTF-8.")
    if not head.strip():
        raise InputError(f"{path.name} is empty.")
    if re.match(_RECORDS, head) and not options.separator:
        raise InputError(f"{path.name} holds tagged records or JSON. Save it as .csv or .json.")
    lines = list(islice(io.StringIO(head, newline=""), _SNIFFED_LINES))
    named = {mark: name for name, mark in SEPARATORS.items()}
    declared = re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])  # Excel's hint
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    dialect, width = sniff(lines, options.separator or (declared and named[declared[1]]), is_csv)
    check_size(0, width)
    text = _Text(path, encoding, dialect, notes)
    if options.quotes is not None:
        text.dialect = replace(dialect, quoted=options.quotes)
    text.survey()
    if not text.is_simple and options.quotes is None:
        text.dialect = with_quoting(dialect, width, text.lines())

    rows = [row for row, _, _ in islice(text.dialect.rows(text.lines()), head_rows(options, width))]
    rows[0] = [] if declared else rows[0]
    if dialect.mark == NONE and not is_csv and not re.fullmatch(r"\S+\s+[-+.\d]+\s.*", head, re.S):
        options = replace(options, header=bool(options.header))  # each line is a text
    layout = find_layout(rows, options)
    table = table_of(layout, text.batches(layout), text.n_lines * text.is_simple, notes)
    table.reading |= {"separator": named[dialect.mark], "quotes": text.dialect.quoted}
    return replace(table, reading=table.reading | {"encoding": encoding})


@dataclass
class _Text:
    """A text file, and what is known about it."""

    path: Path
    encoding: str
    dialect: Dialect
    notes: list[str]
    is_simple: bool = True  # each line is a row, and no quotation mark is out of place
    has_apostrophes: bool = False
    n_lines: int = 0  # that are not empty

    def lines(self) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            yield from file

    def survey(self) -> None:
        """Look through the whole file."""
        mark = f"\\x{ord(self.dialect.mark):02x}"
        cell = rf'(?: ?"(?:[^"\r\n]|"")*"|[^"{mark}\r\n]*)'
        simple = rf"^(?:{cell}[{mark}\r\n])*{cell}$"
        with self.path.open(encoding=self.encoding, newline="") as file:
            while block := file.read(BLOCK_BYTES) + file.readline():
                self.has_apostrophes |= "'" in block
                if self.is_simple and self.dialect.quoted and '"' in block:
                    self.is_simple = matches(pa.array([block]), simple)[0]
                ends = np.flatnonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n"))
                self.n_lines += int(np.count_nonzero(np.diff(ends) > 1 + ("\r" in block))) + 1

    def batches(self, layout: RowLayout) -> Iterator[RawRows]:
        n_guarded = 0
        for batch in self._batches(layout):
            if self.has_apostrophes:
                columns, counts = zip(*map(unguarded, batch.columns), strict=True)
                batch, n_guarded = RawRows(list(columns), batch.done), n_guarded + sum(counts)
            yield batch
        if n_guarded:
            cells = counted(n_guarded, "cell")
            self.notes.append(f"Took the apostrophe that guards against formulas off {cells}.")

    def _batches(self, layout: RowLayout) -> Iterator[RawRows]:
        """Arrow reads while rows are regular. It cannot pad a short row or name a faulty line."""
        start, dialect = layout.start, self.dialect
        if self.is_simple and dialect.is_plain and not (dialect.padded or layout.stop):
            try:
                for batch in self._regular(layout):
                    yield batch
                    start += len(batch.columns[0])
                return
            except pa.ArrowInvalid:
                pass
        yield from batched(self._checked(start, layout), len(layout.names), self.n_lines - start)

    def _regular(self, layout: RowLayout) -> Iterator[RawRows]:
        names = [str(position) for position in range(len(layout.names))]
        # Arrow reads dozens of blocks ahead, so small ones are joined into batches here.
        block = max(BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * len(names))
        encoding = self.encoding.removesuffix("-sig")
        reader = arrow_csv.open_csv(
            pa.OSFile(str(self.path)),  # by its name alone, Arrow would guess at compression
            arrow_csv.ReadOptions(
                column_names=names, skip_rows=layout.start, block_size=block, encoding=encoding
            ),
            arrow_csv.ParseOptions(
                delimiter=self.dialect.mark,
                quote_char=self.dialect.quoted and '"',
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(  # the survey has decoded every byte
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        done = 0
        with reader:
            while blocks := list(islice(reader, _BLOCKS_A_BATCH)):
                done += len(batch := pa.concat_batches(blocks))
                yield RawRows(batch.columns, done / max(self.n_lines, done))

    def _checked(self, start: int, layout: RowLayout) -> Iterator[list[str]]:
        line, width, strays = 1, len(layout.names), []
        rows = islice(self.dialect.rows(self.lines()), layout.stop)
        for at, (row, lines, has_stray) in enumerate(rows):
            if at >= start:
                strays += [line] * has_stray
                if len(row) > width and "".join(row[width:]).strip():
                    if not row[0].startswith("#"):
                        raise InputError(
                            f"Line {line} of {self.path.name} has {len(row)} cells, but the table "
                            f"has {counted(width, 'column')}. Put quotes around a cell that holds "
                            "the separator, or read it another way (--separator, --last-row)."
                        )
                    row = [self.dialect.mark.join(row)]  # a comment
                yield row
            line += len(lines)
        if strays:
            self.notes.append(
                f"Stray quotation marks on {counted(len(strays), 'line')}, first on line "
                f"{strays[0]}, were kept as text."
            )
