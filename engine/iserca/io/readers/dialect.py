"""How the lines of a text file are cut into cells, and the evidence for it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from iserca.io.guessing.numbers import look_like_numbers
from iserca.io.options import SEPARATORS
from iserca.table.cells import matches

NONE = SEPARATORS["none"]
_AGREEMENT = 0.6  # the share of rows that a separator must cut into equally many cells
_NUMERIC = 0.4  # the share of numbers that tells a space-separated table from sentences
_TITLED = 0.85  # the weight of a reading under which the first line is no row
_BADLY_CUT = r'[\t;|,]\S|\d [-\d]|^"|"$'  # what the wrong separator leaves in a cell
_CONVINCING = 20  # cells with line breaks, after which quoting needs no more evidence


@dataclass(frozen=True)
class Dialect:
    mark: str  # the separator
    quoted: bool = True
    multiline: bool = True  # a quoted cell may hold line breaks
    runs: bool = False  # several separators in a row are one
    padded: bool = False  # spaces follow each separator
    wrapped: bool = False  # each line is in quotes, as saved by a spreadsheet that did not cut it

    @property
    def is_plain(self) -> bool:
        return not (self.mark == " " or self.runs or self.wrapped)

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[list[str], list[str], bool]]:
        """Each row's cells, its lines, and whether it has a stray quotation mark.

        Such a row is one line, so that the mark swallows no others.
        """
        if self.wrapped:
            lines = ("".join(row) for row, _, _ in Dialect(NONE, multiline=False).rows(lines))
        if self.mark == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        unread, waiting, taken = iter(lines), deque[str](), list[str]()

        def feed() -> Iterator[str]:
            while self.multiline or not taken:
                if (line := waiting.popleft() if waiting else next(unread, None)) is None:
                    return
                taken.append(line)
                yield line

        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        form = {"delimiter": self.mark, "quoting": quoting, "skipinitialspace": self.padded}
        while True:
            try:
                for row in csv.reader(feed(), strict=True, **form):  # type: ignore[arg-type]
                    yield list(filter(None, row)) if self.runs else row, taken, False
                    taken = []
                return
            except csv.Error:
                waiting.extendleft(reversed(taken[1:]))
                yield self._cut_loosely(taken[0].rstrip("\r\n")), taken[:1], True
                taken = []

    def _cut_loosely(self, line: str) -> list[str]:
        """Only quotes at both ends of a cell enclose it. Any others are text."""
        mark = re.escape(self.mark)
        enclosed = rf'"((?:\\"|""(?!{mark}|$)|.)*?)"'
        cells = re.findall(rf"(?: *{enclosed} *|([^{mark}]*)){mark}", line + self.mark)
        return [bare or re.sub(r'["\\]"', '"', inner) for inner, bare in cells]


def sniff(lines: list[str], separator: str | None, is_csv: bool) -> tuple[Dialect, int]:
    """The dialect that cuts the most lines into equally many clean cells, and how many."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")] or lines
    marks = [SEPARATORS[separator]] if separator else [m for m in SEPARATORS.values() if m != NONE]
    text = "".join(lines)
    padded = {" "} | {m for m in marks if 0 < lines[-1].count(m) == lines[-1].count(f"{m} ")}
    candidates = [Dialect(m, padded=m in padded) for m in marks if separator or m in text]
    candidates += [Dialect("\t", runs=True)] * ("\t" in marks and "\t\t" in text)
    if all(re.fullmatch(r'"(?:[^"]|"")*+"\s*', line) for line in lines):
        candidates += [Dialect(mark, wrapped=True) for mark in marks if lines[0].count(mark) > 1]
    judged = [(*_judge(one, lines, is_csv), one) for one in candidates]
    score, width, best = max(judged, key=lambda each: each[0], default=(0, 1, Dialect(NONE)))
    if (separator and best.mark != NONE) or score:
        return best, width
    return Dialect(NONE, quoted=is_csv), 1


def _judge(dialect: Dialect, lines: list[str], is_csv: bool) -> tuple[float, int]:
    """A score, which is 0 if the dialect makes no table, and the table's width."""
    rows = [row for row, _, _ in dialect.rows(lines)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    agreement = count / len(rows)
    is_headed = is_csv and dialect.is_plain and len(rows[0]) > 1  # its rows may be cut short
    least = 1 if dialect.runs or dialect.wrapped else _AGREEMENT
    if not count or (agreement < least and not is_headed):
        return 0, width
    full = [row[:50] for row in rows if len(row) == width]
    cells = [cell.strip() for row in full[-30:] for cell in row]
    is_number = look_like_numbers(cells)
    if dialect.mark == " " or dialect.wrapped:
        is_table = is_number.mean() > _NUMERIC
    elif dialect.mark == "," and len(rows[0]) == 1 and look_like_numbers(lines[1:]).all():
        is_table = False  # one column, with decimal commas
    else:
        is_table = dialect.mark not in ",;" or not _chops_sentences(dialect.mark, lines, full)
    is_clean = is_number | ~matches(pa.array(cells), _BADLY_CUT)
    first = 1 if len(rows[0]) == width else _TITLED
    return float(is_table * first * agreement * (1 + is_clean.mean())), width


def _chops_sentences(mark: str, lines: list[str], rows: list[list[str]]) -> bool:
    """Whether a mark is punctuation: a space follows it, and no column of values appears."""
    if np.mean([bool(re.search(rf"{mark}(?! |\d{{3}}\b|\s*$)", line)) for line in lines]) > 0.5:
        return False
    is_short = np.array([[" " not in cell.strip() for cell in row] for row in rows])
    is_named = is_short[0].all() and mark in lines[0]
    values = is_short[:, len(rows[0]) == 2 :].all(axis=0)  # but not an opening such as "Hi, "
    return not (is_named or (len(rows) > 0.9 * len(lines) and values.any()))


def with_quoting(dialect: Dialect, width: int, lines: Iterable[str]) -> Dialect:
    """Judge a whole file whose quotes do not simply enclose cells within a line.

    Quotes that span lines enclose one cell, unless those lines are rows by themselves.
    """
    spanning = swallowing = 0
    is_header_quoted = None
    for row, its_lines, _ in dialect.rows(lines):
        if is_header_quoted is None and len(row) == width:
            is_header_quoted = its_lines[0].startswith('"')
        if len(its_lines) > 1:
            cuts = [line.count(dialect.mark) - line.count(f"{dialect.mark} ") for line in its_lines]
            are_rows = len(row) > width or (width > 1 and np.mean(np.equal(cuts, width - 1)) > 0.7)
            swallowing, spanning = swallowing + int(are_rows), spanning + (not are_rows)
            if spanning > swallowing + _CONVINCING:
                break
    if spanning > swallowing:
        return dialect
    # Tab-separated files are mostly written without quoting, as their cells hold no tabs.
    return replace(dialect, multiline=False, quoted=dialect.mark != "\t" or bool(is_header_quoted))
