"""CSV, TSV and space-separated text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from iserca.errors import InputError
from iserca.io.guessing.numbers import look_like_numbers
from iserca.io.options import ReadOptions
from iserca.io.readers.layout import HEAD_ROWS, find_layout
from iserca.io.readers.raw import RawRows, RawTable, batched
from iserca.io.readers.rows import data_rows
from iserca.io.readers.text import BLOCK_BYTES, encoding_of
from iserca.table.limits import MAX_CELLS, MAX_ROWS, check_size

_HEAD_CHARACTERS = 4_000_000  # several rows of the widest table
_LONGEST_CELL = 1 << 24
_BLOCK_BYTES_A_COLUMN = 256  # so that a block of a very wide table holds a few dozen rows
_BLOCKS_A_BATCH = 8
_AGREEMENT = 0.6  # the share of rows that a delimiter must cut into equally many cells
_NUMERIC = 0.3  # the share of numbers that tells a space-separated table from sentences
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Dialect:
    """How lines are cut into cells."""

    delimiter: str
    quoted: bool = True
    runs: bool = False  # several delimiters in a row are one
    padded: bool = False  # a space follows each delimiter
    wrapped: bool = False  # each line is in quotes, as saved by a spreadsheet that did not cut it

    def rows(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        if self.wrapped:
            lines = ("".join(row) for row in csv.reader(lines, delimiter=_NO_DELIMITER))
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        rows = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded or self.delimiter == " ",
            strict=strict,
        )
        return ([cell for cell in row if cell] for row in rows) if self.runs else rows


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    csv.field_size_limit(_LONGEST_CELL)
    encoding = encoding_of(path)
    with path.open(encoding=encoding, newline="") as file:
        head = file.read(_HEAD_CHARACTERS)
    lines = list(islice(io.StringIO(head, newline=""), HEAD_ROWS + 1))
    if len(lines) > 1 and (len(lines) > HEAD_ROWS or len(head) == _HEAD_CHARACTERS):
        lines.pop()  # it may be cut off
    if head.count("\0") > len(head) / 100:
        raise InputError(f"{path.name} is not text that can be read. Save it as UTF-8.")
    declared = re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0]) if lines else None
    if declared:
        lines[0] = "\n"
    dialect = Dialect(declared[1]) if declared else _sniff(lines, path.suffix.lower())
    rows = list(dialect.rows(lines, strict=False))
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{path.name} is empty.")
    check_size(0, max(map(len, rows)))
    layout = find_layout(rows, options.header)

    unread = iter(lines)
    list(islice(dialect.rows(unread, strict=False), layout.start))
    body = _Body(path, encoding, dialect, len(lines) - len(list(unread)), len(layout.names))
    return RawTable(
        layout.names,
        data_rows(body.batches(), layout.names, layout.notes),
        size=(_fewest_rows(path, lines, rows), len(layout.names)),
        notes=layout.notes,
        folder=path.parent,
        semicolons=dialect.delimiter == ";",
    )


def _fewest_rows(path: Path, lines: list[str], rows: list[list[str]]) -> int:
    """A count that is quick and never too high, so that a huge file is refused before reading."""
    if len(lines) != len(rows) or not all(rows[-HEAD_ROWS // 2 :]):
        return 0  # lines are not rows here
    most = min(MAX_ROWS, MAX_CELLS // len(rows[-1]))
    if 2 * path.stat().st_size * len(lines) < most * sum(map(len, lines)):
        return 0  # too small to be worth counting
    count = -HEAD_ROWS
    with path.open("rb") as file:
        while count <= most and (block := file.read(BLOCK_BYTES)):
            count += block.count(b"\n")
    return count


def _sniff(lines: list[str], suffix: str) -> Dialect:
    """The dialect that cuts the most lines into equally many cells."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")] or lines

    def agreement(dialect: Dialect) -> float:
        rows = list(dialect.rows(lines, strict=False))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0) / max(len(rows), 1)

    def fits(dialect: Dialect, least: float) -> bool:
        """Whether it makes a table of numbers, and does not just chop up sentences."""
        if agreement(dialect) < least:
            return False
        cells = [cell for row in dialect.rows(lines[-10:], strict=False) for cell in row[:50]]
        is_number = look_like_numbers(cells)
        has_comma = ["," in cell for cell in cells]
        return bool(is_number.mean() > _NUMERIC and is_number[has_comma].all())

    if lines and all(re.fullmatch(r'"(?:[^"]|"")*+"\s*', line) for line in lines):
        for dialect in (Dialect(mark, wrapped=True) for mark in ";,"):
            if lines[0].count(dialect.delimiter) > 1 and fits(dialect, 1):  # "1,5" is one number
                return dialect
    # The comma comes last: it is also a decimal mark, and is common in texts.
    scores = {mark: agreement(Dialect(mark)) for mark in "\t;|,"}
    best = next(mark for mark, score in scores.items() if score >= 0.9 * max(scores.values()))
    spaces = Dialect(" ")
    if best == "," and all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in lines[1:]):
        if lines and "," not in lines[0]:
            return Dialect(_NO_DELIMITER)  # one column with decimal commas
    elif (scores[best] < _AGREEMENT or best == ",") and fits(spaces, _AGREEMENT):
        return spaces
    heads_table = suffix in (".csv", ".tsv") and scores[best] and best in lines[0]
    if scores[best] < _AGREEMENT and not heads_table:
        return Dialect(_NO_DELIMITER, quoted=suffix == ".csv")
    return _refined(Dialect(best), lines)


def _refined(dialect: Dialect, lines: list[str]) -> Dialect:
    mark = dialect.delimiter
    if mark != "\t":
        last = lines[-1]
        return replace(dialect, padded=0 < last.count(mark) == last.count(mark + " "))
    if any(re.search(r'(^|\t)"[^"\t]*("[^"\t\r\n]|\t)', line) for line in lines):
        dialect = replace(dialect, quoted=False)  # quotation marks that are part of a text
    rows = list(dialect.rows(lines, strict=False))
    is_ragged = len(set(map(len, rows))) > 1
    return replace(dialect, runs=is_ragged and len({sum(map(bool, row)) for row in rows}) == 1)


@dataclass(frozen=True)
class _Body:
    """The lines under the header."""

    path: Path
    encoding: str
    dialect: Dialect
    skip: int  # lines
    width: int

    def batches(self) -> Iterator[RawRows]:
        """Arrow reads while rows are regular. It cannot pad a short row or name a faulty line."""
        delivered = 0
        dialect = self.dialect
        if not (dialect.runs or dialect.padded or dialect.wrapped or dialect.delimiter == " "):
            try:
                for batch in self._regular():
                    yield batch
                    delivered += len(batch.columns[0])
                return
            except pa.ArrowInvalid:
                pass
        with self.path.open("rb") as raw, io.TextIOWrapper(raw, self.encoding, newline="") as file:
            for columns in batched(islice(self._checked_rows(file), delivered, None), self.width):
                yield RawRows(columns, raw.tell() / self.path.stat().st_size)

    def _regular(self) -> Iterator[RawRows]:
        names = [str(position) for position in range(self.width)]
        # Arrow reads dozens of blocks ahead, so small ones are joined into batches here.
        block = max(BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * self.width)
        reader = arrow_csv.open_csv(
            pa.OSFile(str(self.path)),  # by its name alone, Arrow would guess at compression
            arrow_csv.ReadOptions(
                column_names=names,
                skip_rows=self.skip,
                block_size=block,
                encoding="utf8" if self.encoding in ("ascii", "utf_8_sig") else self.encoding,
            ),
            arrow_csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char=self.dialect.quoted and '"',
                newlines_in_values=True,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=self.encoding != "ascii",  # a third of the time, and known already
            ),
        )
        done = 0
        with reader:
            while blocks := list(islice(reader, _BLOCKS_A_BATCH)):
                columns = pa.concat_batches(blocks).columns
                if pc.any(pc.match_substring(columns[-1], "\n")).as_py():
                    raise pa.ArrowInvalid("An unclosed quote may have swallowed rows.")
                done += len(blocks) * block
                yield RawRows(columns, min(done / self.path.stat().st_size, 1))

    def _checked_rows(self, file: Iterable[str]) -> Iterator[list[str]]:
        line = first = self.skip + 1  # where the reader is, and where its row began

        def lines() -> Iterator[str]:
            nonlocal line, first
            for text in islice(file, self.skip, None):
                line += 1
                is_lone = self.width > 1 and self.dialect.delimiter not in text
                if not (line == first + 1 and is_lone and text.startswith("# ")):  # a comment
                    yield text
                else:
                    first = line

        try:
            for row in self.dialect.rows(lines()):
                if any(cell.strip() for cell in row[self.width :]):
                    raise InputError(
                        f"Line {first} of {self.path.name} has {len(row)} cells, but the table has "
                        f"{self.width} columns. Put quotes around a cell that holds the separator."
                    )
                first = line
                if row:
                    yield row
        except csv.Error as error:
            raise InputError(
                f"Line {first} of {self.path.name} has a quotation mark that is not closed at the "
                'end of its cell. Close it, or double it ("").'
            ) from error
