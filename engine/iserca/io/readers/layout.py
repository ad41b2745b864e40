"""Finds the header and the first row of data among the rows of a sheet or a text file.

A row is judged by how well its cells fit the columns under it. A row that could be data is data.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, chain, takewhile

import numpy as np

from iserca.errors import InputError, counted
from iserca.io.options import ReadOptions
from iserca.io.readers.likeness import SURE, Likeness

_JUDGED_ROWS = 120
_PREAMBLE_ROWS = 50  # the header is among these
_NO_CHANCE = 8  # this many numbers in rising order
_UNIT = re.compile(r"[(\[]|[^<>]*[/%°µ$€£?]")  # or a question; but <5% is a measurement
_BARE_UNIT = re.compile(r"[a-z]+[A-Z]?[a-z]?\d?$")  # which may as well be `trace` or `none`
_COMMENT = ("# ", "// ")


@dataclass(frozen=True)
class RowLayout:
    """Where a table is, in rows from 0, and what its columns are called."""

    names: list[str]  # one for each column; empty where it has none
    header: int | None
    start: int
    stop: int | None  # if a person said so
    notes: list[str]
    head: list[list[str]]  # the rows that it was judged by


def head_rows(options: ReadOptions, width: int) -> int:
    """How many of a file's first rows `find_layout` needs."""
    judged = _JUDGED_ROWS if width < 2_000 else _JUDGED_ROWS // 6
    return max(options.header_row or 0, options.first_row or 0) + judged


def find_layout(head: list[list[str]], options: ReadOptions) -> RowLayout:
    rows = [[cell.strip() for cell in row] for row in head[: options.last_row]]
    top, first = (number and number - 1 for number in (options.header_row, options.first_row))
    if not any(map(any, rows[max(first or 0, top or 0) :])):
        raise InputError("The table is empty in these rows (--header-row, --first-row).")
    n_blank = next(at for at, row in enumerate(rows) if any(row))
    fit = Likeness(rows[: max(n_blank, top or 0) + _JUDGED_ROWS])
    if top is None and options.header is not False:
        top = _header(rows, fit, first, bool(options.header))
    notes = []
    if top is None:
        names, start = list[str](), _first_data(fit)
        notes.append("The first row is data, so the columns are numbered (--header).")
    else:
        names, start = _names(rows, fit, top, first)
        if len(names) == 1 and not (
            re.fullmatch("[a-z_]+", names[0]) or options.header or fit.numeric[0]
        ):
            notes.append(f"Took {names[0][:40]!r} for the name of the column (--no-header).")
    if first is not None:
        start = first if top is None else max(first, top + 1)
    elif left_out := [row for at, row in enumerate(rows[:start]) if at != top and any(row)]:
        notes.append(
            f"Left out {counted(len(left_out), 'row')} of titles, units or subheadings, such as "
            f"{', '.join(filter(None, left_out[0]))[:40]!r} (--header-row, --first-row)."
        )
    return RowLayout(_fitted(names, rows[start:]), top, start, options.last_row, notes, head[:1000])


def _header(rows: list[list[str]], fit: Likeness, first: int | None, wanted: bool) -> int | None:
    """The row that names the most columns, among the headings above the data."""
    full = [int(at) for at in fit.used[fit.is_full[fit.used]]] or fit.used.tolist()
    if not (full := [at for at in full if first is None or at < first]):
        return None

    def naming(at: int) -> tuple[bool, int, int, int]:
        names = {cell for cell in rows[at][1:] if cell and cell[0] not in "(["}
        blanks_above = at - int(np.searchsorted(fit.used, at))
        return not rows[at][0].startswith(_COMMENT), len(names), blanks_above, -at

    above = takewhile(lambda n: not fit.is_data[full[n : n + 3]].all(), range(len(full)))
    if headings := [full[n] for n in above if n < _PREAMBLE_ROWS and fit.score[full[n]] >= SURE]:
        return max(headings, key=naming)
    top = next((at for at in full if not rows[at][0].startswith(_COMMENT)), full[0])
    is_ragged = np.median([len(rows[at]) for at in fit.used if at >= top]) < len(rows[top])
    is_open = not (fit.is_data[top] or is_ragged)  # nothing speaks for or against it
    return top if wanted or fit.score[top] > 0 or is_open or _counts_up(fit, top) else None


def _counts_up(fit: Likeness, at: int) -> bool:
    """Whether numbers name the columns, as pandas' own do, and years or wavelengths."""
    cells = fit.cells[fit.used[fit.used >= at][:6], 1:][:, fit.values[at, 1:]]
    try:
        names, *rest = np.where(cells == "", "nan", cells).astype(float)
    except ValueError:
        return False
    rises = [len(row) > 1 and (np.diff(row) > 0).all() for row in (names, *rest)]
    if not rises[0] or any(rises[1:]):
        return False
    by_one = (np.diff(names) == 1).all() and (names[0] in (0, 1) or 1800 < names[0] < 2200)
    over_fractions = not (names % 1).any() and all((row % 1).any() for row in rest)
    return bool(by_one or len(names) >= (3 if over_fractions else _NO_CHANCE))


def _first_data(fit: Likeness) -> int:
    """Without a header, only comments and titles over numbers are passed over."""
    is_title = (fit.score >= SURE) & (fit.filled.sum(axis=1) == 1) & fit.numeric[1:].any()
    is_comment = np.array([cell.startswith(_COMMENT) for cell in fit.cells[:, 0]])
    is_title |= is_comment & ~fit.prose[0] & ~(fit.is_data & fit.is_full)
    return int(next((at for at in fit.used if not is_title[at]), fit.used[0]))


def _names(
    rows: list[list[str]], fit: Likeness, top: int, first: int | None
) -> tuple[list[str], int]:
    """The names, from up to three rows, and the first row of data."""
    names, start = _joined(rows[top], rows[top - 1] if top else [], above=True), top + 1
    while start < min(first or top + 3, top + 3, len(rows) - 1) and _is_subheading(fit, start):
        names = _joined(names, rows[start], above=False) if start == top + 1 else names
        start += 1
    if start > top + 1 and names[:1] == [""] and any(rows[start]) and not any(rows[start][1:]):
        return [rows[start][0], *names[1:]], start + 1  # pandas names its index in a row
    if "".join(chain(*rows[top + 2 : top + 3])).startswith('{"ImportId"'):
        return names, top + 3  # Qualtrics puts each question and its key under the header
    return names, start


def _is_subheading(fit: Likeness, at: int) -> bool:
    """Units, or words without the key that all other rows have. ND is neither."""
    cells, foreign = fit.cells[at], fit.foreign[at]
    if fit.values[at].any() or not any(cells):
        return False
    gaps = (cells == "") & fit.filled[fit.used[fit.used > at + 1]].all(axis=0)
    is_alien = (foreign == fit.filled[at]).all()
    words = cells[foreign & fit.numeric]
    units = {cell for cell in words if _UNIT.match(cell) or (is_alien and _BARE_UNIT.match(cell))}
    lacks_key = gaps[0] and (fit.score[at] > 1 or is_alien)
    return bool(lacks_key or len(units) > 1 or (units and is_alien and gaps.any()))


def _joined(names: list[str], other: list[str], above: bool) -> list[str]:
    """Names that are empty, repeated or span several columns, with the row above or below."""
    other = (other + [""] * len(names))[: len(names)]
    if above and sum(map(bool, other)) < 2:  # a title
        return list(names)
    upper, lower = (other, names) if above else (names, other)
    groups, repeats = list(accumulate(upper, lambda a, b: str(b or a))), Counter(names)
    spans = [not above and after == "" for after in [*names[1:], None]]
    return [
        f"{groups[at]} {lower[at]}".strip()
        if lower[at] and (repeats[name] > 1 or not name or spans[at])
        else name or upper[at]
        for at, name in enumerate(names)
    ]


def _fitted(names: list[str], body: list[list[str]]) -> list[str]:
    """One name for each column of the data."""
    lengths = [len(row) for row in body if any(row)] or [0]
    width = max(Counter(lengths).most_common(1)[0][0], 0 if names else lengths[0])
    if names and names[0].startswith("# " if len(names) <= width else "#"):
        names = [*filter(None, [names[0].lstrip("# ")]), *names[1:]]  # NumPy's is a comment
    keys = [row[0] for row in body if row[width - 1 :] > [""]]
    if names and width == len(names) + 1 and len(set(keys)) == len(keys) > 0:
        return ["", *names]  # R leaves out the name of its row names
    return names + [""] * (width - len(names))
