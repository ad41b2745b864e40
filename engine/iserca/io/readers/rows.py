"""Leaves out the rows that cannot be data: empty ones, the header again, remarks, true totals."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from iserca.arrays import Floats, Mask
from iserca.errors import counted
from iserca.io.guessing.numbers import look_like_numbers, read_numbers
from iserca.io.readers.layout import RowLayout
from iserca.io.readers.raw import RawRows, RawTable
from iserca.table.cells import as_text, matches

_BLANK = r"^[\s\x1a]*$"  # or an old end mark
_RULED = r"^[\s\x1a]*(```\w*|[-=_]{3,})?\s*$"  # or a code fence
_REMARK = r"^(# |// |[*(].* |[^:]+: )"
_WORDS = r"\pL\S* +\S|[^\x00-\x{7ff}]{5}"  # some scripts put no spaces
_TOTAL = re.compile(r"(?i)\b(total|sum|gesamt|average|mean|mittel)")
_ROUNDING = 0.005  # of a figure as it is shown
_CLOSING_ROWS = 8  # a total or a mean, and further statistics
_SUMMED_ROWS = range(5, 5_000)  # of a sheet to which someone may have added sums without a title


def table_of(
    layout: RowLayout, batches: Iterable[RawRows], n_rows: int, notes: list[str]
) -> RawTable:
    """The data among the rows from a layout's start on, in a file of at least `n_rows`."""
    notes += layout.notes
    size = min(n_rows, layout.stop or n_rows) - layout.start, len(layout.names)
    header = 0 if layout.header is None else layout.header + 1
    reading = {"header_row": header, "first_row": layout.start + 1, "last_row": layout.stop}
    batches = _data_rows(batches, layout, notes)
    return RawTable(layout.names, batches, size, notes, reading=reading, head=layout.head)


def _data_rows(
    batches: Iterable[RawRows], layout: RowLayout, notes: list[str]
) -> Iterator[RawRows]:
    held, names = None, layout.names
    n_empty, remarks, is_whole = 0, [], True
    for batch in batches:
        is_blank = _rows_where(batch, (_BLANK for _ in names))
        unwanted = _rows_where(batch, (_RULED for _ in names))
        if len(names) > 1:
            unwanted |= _rows_where(batch, (rf"^\s*{re.escape(name)}\s*$" for name in names))
            unwanted |= _remarks(batch)
        remarks += as_text(batch.columns[0].filter(unwanted & ~is_blank)).to_pylist()
        n_empty += int(np.trim_zeros(~is_blank, "b").size - np.count_nonzero(~is_blank))
        if not unwanted.all():
            if held:
                is_whole = False
                yield held
            kept = (column.filter(~unwanted) for column in batch.columns)
            held = RawRows(list(kept), batch.done) if unwanted.any() else batch
    if n_empty:
        notes.append(f"Left out {counted(n_empty, 'empty row')}.")
    if remarks:
        what = f"{counted(len(remarks), 'row')} of remarks, ruled lines or repeated names"
        notes.append(f"Left out {what}, such as {(remarks[0] or '')[:40]!r}.")
    if held:
        yield held if layout.stop else _without_totals(held, is_whole, notes)


def _rows_where(batch: RawRows, patterns: Iterable[str]) -> Mask:
    """The rows in which each cell matches its column's pattern."""
    found = np.ones(len(batch.columns[0]), bool)
    for column, pattern in zip(batch.columns, patterns, strict=True):
        found[found] = matches(as_text(column.filter(found)).fill_null(""), pattern)
        if not found.any():
            break
    return found


def _remarks(batch: RawRows) -> Mask:
    """Prose alone in its row, under a first column of numbers or codes that could not hold it."""
    rest = (r"^$|^ +\pL" for _ in batch.columns[1:])  # a comma in it starts another cell
    found = _rows_where(batch, [_REMARK, *rest])
    if found.any() and matches(as_text(batch.columns[0].filter(~found)), _WORDS).any():
        found[:] = False
    return found


def _without_totals(batch: RawRows, is_whole: bool, notes: list[str]) -> RawRows:
    """A title is not enough: a company may be called Total. The numbers must add up."""
    n_rows = len(batch.columns[0])
    first = max(n_rows - _CLOSING_ROWS, 2)
    tail = [as_text(column[first:]).fill_null("").to_pylist() for column in batch.columns[:50]]
    for at, row in enumerate(zip(*tail, strict=True), first):
        title = next(filter(None, row), "")
        is_titled = bool(_TOTAL.search(title)) and len(title.split()) <= 3
        if not (is_titled or (at == n_rows - 1 and at in _SUMMED_ROWS)):
            continue
        numbered = np.flatnonzero(look_like_numbers(list(row)))
        columns = [_numbers(batch.columns[position]) for position in numbered[:8]]
        if _are_totals(columns, at, is_titled, is_whole):
            what = counted(n_rows - at, "closing row")
            notes.append(f"Left out {what} of totals or statistics, from {title!r} (--last-row).")
            return RawRows([column[:at] for column in batch.columns], batch.done)
        if is_titled and at == n_rows - 1 and columns:
            notes.append(f"The last row, {title!r}, is data: its numbers are no sums (--last-row).")
    return batch


def _numbers(cells: pa.Array) -> Floats:
    reading = read_numbers(cells)
    return reading.under(reading.mark or "point")


def _are_totals(columns: list[Floats], at: int, is_titled: bool, is_whole: bool) -> bool:
    """Whether row `at` holds the sums or means of the rows above, and any others statistics."""
    sums, means, others = [], [], []
    for values in columns:
        data, closing = values[:at][np.isfinite(values[:at])], values[at:, None]
        if len(data) > 1:
            known = [data.sum(), data.mean(), data.std(), data.std(ddof=1), len(data)]
            fits = np.isclose(closing, [*known, *np.percentile(data, [0, 50, 100])], rtol=_ROUNDING)
            # Of a long table only the end is at hand, which its total outweighs.
            outweighs = abs(values[at]) > np.abs(data).max()
            sums.append(fits[0, 0] and (is_titled or outweighs) if is_whole else outweighs)
            means.append(fits[0, 1] and len(columns) > 1)  # one number may be the mean by chance
            others.append((fits[1:].any(axis=1) | np.isnan(closing[1:, 0])).all())
    if not is_titled:
        return is_whole and len(sums) > 1 and all(sums)
    return 0 < len(sums) <= 2 * np.sum(np.logical_or(sums, means) & others)
