"""Finds the table among the rows of a sheet or a text file: titles, header, units, data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from iserca.arrays import Floats, Mask
from iserca.errors import counted
from iserca.io.guessing.numbers import look_like_numbers
from iserca.table.cells import MISSING

HEAD_ROWS = 120  # the rows that the layout is judged from
_PREAMBLE_ROWS = 50  # the header is among these
_JUDGED_COLUMNS = 200
_VALUES_A_WORD = 4  # in a column of numbers with a few dirty cells
_NO_CHANCE = 8  # this many numbers in rising order
_LONGEST_NAME = 30  # characters; a longer first line of a one-column file is data
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")


@dataclass(frozen=True)
class Layout:
    """Where a table starts, and what its columns are called."""

    names: list[str]  # one for each column; empty where it has none
    start: int  # the first row of data
    notes: list[str]


def find_layout(rows: list[list[str]], header: bool | None) -> Layout:
    """Judge the first rows of a file, of which at least one is not empty."""
    rows = [[cell.strip() for cell in row] for row in rows]
    is_number, is_date, is_word = _classify(rows)
    widths = np.array([sum(map(bool, row)) for row in rows])
    typical = np.median(widths[widths > 0][-HEAD_ROWS // 2 :])
    is_full = (widths > typical / 2) & np.array([not _is_comment(row) for row in rows])
    full = np.flatnonzero(is_full if is_full.any() else widths)

    body = full[len(full) // 2 :]
    over_numbers = is_date & (is_number[body].sum(axis=0) > is_date[body].sum(axis=0))
    is_value, is_word = is_number | (is_date & ~over_numbers), is_word | over_numbers
    numeric = is_value[body].sum(axis=0) > _VALUES_A_WORD * is_word[body].sum(axis=0)
    words, values = is_word[:, numeric].sum(axis=1), is_value[:, numeric].sum(axis=1)
    is_heading = (words > values) & (2 * words >= numeric.sum())
    is_data = (values > 0) & ~is_heading & is_full
    first_data = next((at for at in full if is_data[at : at + 3].all()), len(rows))
    headings = np.flatnonzero(is_heading[: min(first_data, _PREAMBLE_ROWS)]).tolist()

    top = int(full[0])
    if headings and header is not False:
        top = max(headings, key=lambda at: (_naming(rows[at]), (widths[:at] == 0).sum(), -at))
        names, start = _merged(rows, top), top + 1
        # Over a single column of numbers, a word is as likely a dirty cell as a unit.
        while start in headings and (numeric.sum() > 1 or not _naming(rows[start])):
            start += 1
        if start > top + 1:
            names = _with_subheadings(names, rows[top + 1])
        if start > 1 and not names[0] and widths[start : start + 1].sum() == 1 < numeric.sum():
            names[0] = rows[start][0]  # pandas names its index in a row of its own
            start += bool(names[0])
    elif header or (header is None and _names_columns(rows[top:], words[top] > 0, numeric.any())):
        names, start = rows[top], top + 1
    else:
        while top and not is_word[top - 1].any() and not _is_comment(rows[top - 1]):
            top -= 1  # sparse rows of data, not titles
        names, start = [], top

    if names and "".join(chain(*rows[top + 2 : top + 3])).startswith('{"ImportId"'):
        start = top + 3  # Qualtrics puts each question and its key under the header

    notes = []
    if above := np.count_nonzero(widths[:top]):
        notes.append(f"Left out {counted(int(above), 'title row')} above the table.")
    if start > top + 1:
        notes.append(f"Left out {counted(start - top - 1, 'row')} of units or subheadings.")
    if not names:
        notes.append("The first row is data, so the columns are numbered.")
    return Layout(_fitted(names, rows[start:]), start, notes)


def _classify(rows: list[list[str]]) -> tuple[Mask, Mask, Mask]:
    """Which cells are numbers, dates and words. Missing ones are none of these."""
    width = min(max(map(len, rows)), _JUDGED_COLUMNS)
    cells = [cell for row in rows for cell in (row + [""] * width)[:width]]
    distinct = [cell for cell in set(cells) if cell.lower() not in MISSING]
    is_number = look_like_numbers(distinct).tolist()
    kinds = {
        cell: 1 if number else 2 if _DATE.match(cell) else 3
        for cell, number in zip(distinct, is_number, strict=True)
    }
    grid = np.array([kinds.get(cell, 0) for cell in cells]).reshape(len(rows), width)
    return grid == 1, grid == 2, grid == 3


def _is_comment(row: list[str]) -> bool:
    return bool(row) and row[0].startswith(("# ", "// "))


def _naming(row: list[str]) -> int:
    """How many columns a row could name. Units in brackets name none."""
    return len({cell for cell in row if cell and cell[0] not in "(["})


def _names_columns(rows: list[list[str]], word_over_numbers: bool, has_numbers: bool) -> bool:
    """Whether a first row that is not plainly a header is one all the same."""
    first, rest = rows[0], [row for row in rows[1:] if any(row)]
    if word_over_numbers:
        return True
    if has_numbers:
        return _counts_up(_numbers(first), [_numbers(row) for row in rest[:5]])
    if len(first) == 1:
        return len(first[0]) <= _LONGEST_NAME and len(first[0].split()) <= 2 and first not in rest
    if min(_longest(row) for row in [first, *rest[:1]]) > 2 * _LONGEST_NAME:
        return False  # a sentence over a sentence
    recurring = sum(
        any(row[at : at + 1] == [cell] for row in rest) for at, cell in enumerate(first) if cell
    )
    return 2 * recurring < len(first)


def _longest(row: list[str]) -> int:
    return max(map(len, row))


def _numbers(row: list[str]) -> Floats:
    """The numbers after the first cell, which may name the row; none if there is anything else."""
    try:
        return np.array(row[1:], dtype=float)
    except ValueError:
        return np.empty(0)


def _counts_up(first: Floats, rest: list[Floats]) -> bool:
    """Whether numbers name the columns, as pandas' own do, and years, minutes or wavelengths."""

    def rises(values: Floats) -> bool:
        return len(values) > 1 and bool((np.diff(values) > 0).all())

    if not (rises(first) and np.isfinite(first).all()):
        return False
    is_whole = (first % 1 == 0).all()
    over_fractions = is_whole and len(first) > 2 and all((row % 1 > 0).any() for row in rest)
    by_one = (np.diff(first) == 1).all() and (first[0] in (0, 1) or 1800 < first[0] < 2200)
    return bool(by_one or over_fractions or len(first) >= _NO_CHANCE) and not any(map(rises, rest))


def _merged(rows: list[list[str]], top: int) -> list[str]:
    """The header's names. Empty and repeated ones take the group heading above them."""
    names = list(rows[top])
    above = rows[top - 1] if top else []
    if sum(map(bool, above)) > 1:
        repeats, group = Counter(names), ""
        for at, (name, heading) in enumerate(zip(names, above + [""] * len(names), strict=False)):
            group = heading or group
            if repeats[name] > 1 or not name:
                names[at] = f"{group} {name}".strip() if name else heading
    if names and names[0].startswith("#") and len(names[0]) > 1:
        names[0] = names[0].lstrip("# ")  # NumPy writes its header as a comment
    return names


def _with_subheadings(names: list[str], below: list[str]) -> list[str]:
    """A name that spans several columns, repeated or merged, takes the heading under it."""
    repeats, group, joined = Counter(names), "", []
    below = below + [""] * len(names)
    is_under = [not name and bool(below[at]) for at, name in enumerate(names)]
    for at, name in enumerate(names):
        group = name or group
        spans = any(is_under[at : at + 2]) or repeats[name] > 1
        joined.append(f"{group} {below[at]}".strip() if spans and below[at] else name)
    return joined


def _fitted(names: list[str], body: list[list[str]]) -> list[str]:
    """One name for each column of the data."""
    lengths = Counter(len(row) for row in body if any(row))
    width = lengths.most_common(1)[0][0] if lengths else 0
    if names and width == len(names) + 1 and any(row[width - 1 :] > [""] for row in body):
        return ["", *names]  # R leaves out the name of its row names
    return names + [""] * (width - len(names))
