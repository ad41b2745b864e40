"""Leaves out the rows of a table that hold no data: empty ones, headers, totals and notes."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Mask
from iserca.errors import counted
from iserca.io.guessing.numbers import look_like_numbers, read_numbers
from iserca.io.readers.raw import RawRows
from iserca.table.cells import as_text, is_text

_RULE = r"^[\s\-=_`\x1a]*$"  # ruled lines, a code fence, and the end mark of old programs
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|average|mean|median|mittelwert):?")
_STATISTIC = re.compile(r"(?i)(sd|se|std?\.? ?(dev)?|min|max|minimum|maximum|count|n)\.?:?")
_NOTE = re.compile(r"#|\*|\w+: |\(\d+ rows?\b")
_SUMMED_ROWS = range(6, 5_000)  # in a sheet to which someone may have added sums by hand


def data_rows(batches: Iterable[RawRows], names: list[str], notes: list[str]) -> Iterator[RawRows]:
    """Without empty rows, ruled lines, repeats of the header, and totals or a note at the end."""
    held, dropped = None, 0
    for batch in batches:
        is_blank = _rows_where(batch, [_RULE] * len(names))
        is_header = _rows_where(batch, [rf"^\s*{re.escape(name)}\s*$" for name in names])
        if (unwanted := is_blank | is_header).any():
            dropped += int(unwanted.sum())
            batch = RawRows([column.filter(~unwanted) for column in batch.columns], batch.done)
        if len(batch.columns[0]):
            if held:
                yield held
            held = batch
    if dropped:
        notes.append(f"Left out {counted(dropped, 'row')} without data: empty, or a header again.")
    if held:
        yield _without_footer(held, notes)


def _rows_where(batch: RawRows, patterns: list[str]) -> Mask:
    """The rows in which each cell matches its column's pattern."""
    rows = np.arange(len(batch.columns[0]))
    for column, pattern in zip(batch.columns, patterns, strict=True):
        if not len(rows):
            break
        cells = as_text(column.take(rows)).fill_null("")
        rows = rows[pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)]
    found = np.zeros(len(batch.columns[0]), bool)
    found[rows] = True
    return found


def _without_footer(batch: RawRows, notes: list[str]) -> RawRows:
    columns, kept = batch.columns, batch.columns
    unsure: list[str] = []  # Max is also a name, so it goes only with a total above it
    while len(columns[0]) > 2:
        last = [(as_text(column[-1:])[0].as_py() or "").strip() for column in columns]
        at, first = next((at, cell) for at, cell in enumerate([*last, "-"]) if cell)
        others = [cell for cell in last[at + 1 :] if cell]
        is_named = _TOTAL.fullmatch(first) or _STATISTIC.fullmatch(first)
        is_summary = is_named and len(last) > 1 and look_like_numbers(others).all()
        is_note = not others and len(last) > 2 and _NOTE.match(first)
        is_worded = (is_summary or is_note) and not _recurs(columns[at], first)
        if not (is_worded or _holds_sums(columns, last)):
            break
        columns = [column[:-1] for column in columns]
        unsure.append(f"Left out the closing row {first[:40]!r}.")
        if not _STATISTIC.fullmatch(first):
            notes += unsure
            kept, unsure = columns, []
    return RawRows(kept, batch.done)


def _recurs(column: pa.Array, text: str) -> bool:
    return is_text(column.type) and bool(pc.any(pc.equal(column[:-1], text)).as_py())


def _holds_sums(columns: list[pa.Array], last: list[str]) -> bool:
    """Whether each number in the last row is the sum of those above it, under any title."""

    def is_sum(column: pa.Array) -> bool:
        reading = read_numbers(column)
        values = np.nan_to_num(reading.under(reading.mark or "point"))
        above, total = values[:-1], values[-1]
        return bool(total > above.max() > 0 and np.isclose(above.sum(), total, rtol=1e-4))

    if len(columns[0]) not in _SUMMED_ROWS:
        return False
    numbered = np.flatnonzero(look_like_numbers(last))
    return len(numbered) > 1 and all(is_sum(columns[at]) for at in numbered)
