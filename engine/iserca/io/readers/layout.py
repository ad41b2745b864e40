"""Finds the header and the first row of data among the rows of a sheet or a text file.

A row is judged by how well its cells fit the columns under it. A row that could be data is data.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from iserca.errors import InputError, counted
from iserca.io.guessing.numbers import look_like_numbers
from iserca.io.options import ReadOptions
from iserca.table.cells import MISSING

_JUDGED_ROWS, _JUDGED_COLUMNS = 120, 200
_PREAMBLE_ROWS = 50  # the header is among these
_VALUES_A_WORD = 4  # in a column of numbers with a few dirty cells
_SURE = 3  # the weight of a number or a recurring value, against a mere likeness of words
_NO_CHANCE = 8  # this many numbers in rising order
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_UNIT = re.compile(r"^[(\[]|[/%°µ$€£?]|^[a-z]+[A-Z]?[a-z]?\d?$")  # or a question
_SENTENCE = re.compile(r"(?s)(\S+\s+){2}.*[^?:)]|.*[.!。]|[^\0-\u2e7f]{8}.*")


@dataclass(frozen=True)
class Layout:
    """Where a table is, in rows from 0, and what its columns are called."""

    names: list[str]  # one for each column; empty where it has none
    header: int | None
    start: int
    stop: int | None  # if a person said so
    notes: list[str]
    head: list[list[str]]  # the rows that it was judged by


def head_rows(options: ReadOptions, width: int) -> int:
    """How many of a file's first rows `find_layout` needs."""
    judged = _JUDGED_ROWS if width < 10 * _JUDGED_COLUMNS else _JUDGED_ROWS // 4
    return max(options.header_row or 0, options.first_row or 0) + judged


def find_layout(rows: list[list[str]], options: ReadOptions) -> Layout:
    head, rows = rows, [[cell.strip() for cell in row] for row in rows[: options.last_row]]
    first = options.first_row and options.first_row - 1
    if not any(map(any, rows[max(first or 0, (options.header_row or 1) - 1) :])):
        raise InputError("The table is empty in the rows that were read.")
    fit = _Fit(rows)
    top = fit.header(options.header, first) if not options.header_row else options.header_row - 1
    if top is None:
        names, start = [], first if first is not None else fit.first_data()
    else:
        names, start = _joined(rows[top], rows[top - 1] if top else [], above=True), top + 1
        while first is None and start < min(top + 3, len(rows) - 1) and fit.is_subheading(start):
            names = _joined(names, rows[start], above=False) if start == top + 1 else names
            start += 1
        if start > top + 1 and not names[0] and not any(rows[start][1:]) and any(rows[start]):
            names[0], start = rows[start][0], start + 1  # pandas names its index in a row
        if "".join(chain(*rows[top + 2 : top + 3])).startswith('{"ImportId"'):
            start = top + 3  # Qualtrics puts each question and its key under the header
        start = start if first is None else max(top + 1, first)

    notes = ["The first row is data, so the columns are numbered (--header)."] * (top is None)
    left_out = [row for at, row in enumerate(rows[:start]) if at != top and any(row)]
    if left_out and first is None:
        sample = ", ".join(filter(None, left_out[0]))[:40]
        notes.append(
            f"Left out {counted(len(left_out), 'row')} of titles, units or subheadings, "
            f"such as {sample!r} (--header-row, --first-row)."
        )
    return Layout(_fitted(names, rows[start:]), top, start, options.last_row, notes, head)


class _Fit:
    """For each cell of some rows, whether it is like the rest of its column."""

    def __init__(self, rows: list[list[str]]) -> None:
        self._rows, width = rows, min(max(map(len, rows)), _JUDGED_COLUMNS)
        cells = self._cells = np.array([(row + [""] * width)[:width] for row in rows], object)
        filled = self._filled = np.vectorize(lambda cell: cell.lower() not in MISSING)(cells)
        self._used = np.flatnonzero((cells != "").any(axis=1))
        body = self._used[len(self._used) // 2 :]

        number = look_like_numbers(cells.ravel().tolist()).reshape(cells.shape)
        date = np.vectorize(lambda cell: bool(_DATE.match(cell)))(cells)
        value = number | (date & (date[body].sum(axis=0) >= number[body].sum(axis=0)))
        word = filled & ~value
        numeric = value[body].sum(axis=0) > _VALUES_A_WORD * word[body].sum(axis=0)
        sentence = word & np.vectorize(lambda cell: bool(_SENTENCE.fullmatch(cell)))(cells)
        prose = self._prose = 2 * sentence[body].sum(axis=0) > filled[body].sum(axis=0)

        # s1 is like s2. A header that comes again must not vouch for itself.
        shapes = np.vectorize(lambda cell: re.sub(r"\d+", "0", cell), [object])(cells)
        distinct = list({tuple(row): at for at, row in enumerate(cells)}.values())
        counts = [Counter(c) for c in (shapes[distinct] if (numeric | prose).any() else shapes).T]
        seen = [
            [count[cell] for cell in column] for count, column in zip(counts, shapes.T, strict=True)
        ]
        recurs = filled & (np.transpose(seen) > 1) & ~(date & ~value)
        closed = 20 * (filled & ~recurs)[body].sum(axis=0) < filled[body].sum(axis=0)
        self._values, self._numeric = value & numeric, numeric
        self._foreign = word & ~recurs & (numeric | closed)
        like = _SURE * (self._values | recurs) + (sentence & prose)
        unlike = self._foreign * np.where(numeric, _SURE, 1) + (word & ~recurs & ~sentence & prose)
        is_first = np.array([[row.index(cell) == at for at, cell in enumerate(row)] for row in cells.tolist()])
        self._score = (unlike * is_first - like).sum(axis=1)  # above 0 for a heading
        self._is_data = (self._score <= 0) & like.any(axis=1)

        widths = 1 + (cells[:, 1:] != "").sum(axis=1)  # the first column may go without a name
        is_full = widths > max(np.median(widths[body]) / 2, widths.max() > 1)
        self._is_comment = np.array([bool(re.match("(#|//) ", row[0])) for row in cells])
        self._is_comment &= ~self._is_data | (width > 1)
        self._full = [at for at in self._used if is_full[at]] or list(self._used)

    def header(self, wanted: bool | None, before: int | None) -> int | None:
        """The row that names the most columns, among the headings above the data."""
        full = [int(at) for at in self._full if before is None or at < before]
        if wanted is False or not full:
            return None
        runs = (at for n, at in enumerate(full) if self._is_data[full[n : n + 3]].all())
        stop = min(next(runs, _PREAMBLE_ROWS), _PREAMBLE_ROWS)
        if headings := [at for at in full if at < stop and self._score[at] >= _SURE]:
            return max(headings, key=self._naming)
        top = next((at for at in full if not self._is_comment[at]), full[0])
        lengths = [len(self._rows[at]) for at in self._used if at > top]
        is_ragged = bool(lengths) and np.median(lengths) < len(self._rows[top])
        is_open = not (self._is_data[top] or is_ragged)  # nothing speaks for or against it
        return top if wanted or self._score[top] > 0 or is_open or self._counts_up(top) else None

    def _naming(self, at: int) -> tuple[bool, int, int, int]:
        names = {cell for cell in self._rows[at][1:] if cell and cell[0] not in "(["}
        blanks_above = at - int(np.searchsorted(self._used, at))
        return not self._is_comment[at], len(names), blanks_above, -at

    def first_data(self) -> int:
        """Without a header, only comments and titles over numbers are passed over."""
        is_title = (
            (self._score >= _SURE) & (self._filled.sum(axis=1) == 1) & self._numeric[1:].any()
        )
        is_title |= self._is_comment & ~self._prose[0]
        return int(next((at for at in self._used if not is_title[at]), self._used[0]))

    def is_subheading(self, at: int) -> bool:
        """Units, or words without the key that all other rows have. ND is neither."""
        cells, foreign = self._cells[at], self._foreign[at]
        if self._values[at].any() or not any(cells):
            return False
        gaps = (cells == "") & self._filled[self._used[self._used > at + 1]].all(axis=0)
        is_alien = (foreign == self._filled[at]).all()
        units = {cell for cell in cells[foreign & self._numeric] if _UNIT.search(cell)}
        lacks_key = gaps[0] and (self._score[at] > 1 or is_alien)
        return bool(lacks_key or len(units) > 1 or (units and is_alien and gaps.any()))

    def _counts_up(self, at: int) -> bool:
        """Whether numbers name the columns, as pandas' own do, and years or wavelengths."""
        try:
            first, *rest = self._cells[self._used[self._used >= at][:6], 1:][
                :, self._values[at, 1:]
            ]
            steps = np.diff(names := first.astype(float))
            rest = [np.where(row == "", "nan", row).astype(float) for row in rest]
        except ValueError:
            return False
        if len(names) < 2 or (steps <= 0).any() or any((np.diff(row) > 0).all() for row in rest):
            return False
        over_fractions = (
            len(names) > 2 and not (names % 1).any() and all((row % 1).any() for row in rest)
        )
        by_one = (steps == 1).all() and (names[0] in (0, 1) or 1800 < names[0] < 2200)
        return bool(by_one or over_fractions or len(names) >= _NO_CHANCE)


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
        if other[at] + name and lower[at] and (repeats[name] > 1 or not name or spans[at])
        else name or upper[at]
        for at, name in enumerate(names)
    ]


def _fitted(names: list[str], body: list[list[str]]) -> list[str]:
    """One name for each column of the data."""
    lengths = [len(row) for row in body if any(row)] or [0]
    width = max(Counter(lengths).most_common(1)[0][0], 0 if names else lengths[0])
    if names and names[0].startswith("# " if len(names) <= width else "#"):
        names = [*filter(None, [names[0].lstrip("# ")]), *names[1:]]  # NumPy's is a comment
    if names and width == len(names) + 1 and any(row[width - 1 :] > [""] for row in body):
        return ["", *names]  # R leaves out the name of its row names
    return names + [""] * (width - len(names))
