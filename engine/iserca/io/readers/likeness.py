"""For each cell of a table's first rows, whether it is like the rest of its column."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints, Mask
from iserca.io.guessing.describing import WORD
from iserca.io.guessing.numbers import look_like_numbers
from iserca.table.cells import matches, meaningful

SURE = 3  # the weight of a number or a recurring value, against a mere likeness of words
_JUDGED_COLUMNS = 200
_VALUES_A_WORD = 4  # in a column of numbers with a few dirty cells
_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"


class Likeness:
    """Masks are (rows, columns), or (columns,) for `numeric` and `prose`."""

    def __init__(self, rows: list[list[str]]) -> None:
        width = min(max(map(len, rows)), _JUDGED_COLUMNS)
        cells = self.cells = np.array([(row + [""] * width)[:width] for row in rows], object)
        self.used = np.flatnonzero((cells != "").any(axis=1))
        body = self.used[len(self.used) // 2 :]  # past any titles
        text = pa.array(cells.ravel(), pa.string())
        date, exclaims, asks = (
            matches(text, p).reshape(cells.shape) for p in (_DATE, "[.!]$", "[?]$")
        )
        n_words = np.reshape(pc.count_substring_regex(text, WORD), cells.shape)

        def count(mask: Mask) -> Ints:
            return np.asarray(mask[body].sum(axis=0))

        filled = self.filled = np.reshape(meaningful(text).is_valid(), cells.shape)
        number = look_like_numbers(cells.ravel().tolist()).reshape(cells.shape)
        value = number | (date & (count(date) >= count(number)))
        word = filled & ~value
        self.numeric = count(value) > _VALUES_A_WORD * count(word)
        self.values = value & self.numeric
        is_short = (n_words < 3) & ~exclaims
        self.prose = 2 * count(word & ~is_short) > count(filled)
        # Three words may name a column, and so may a question.
        sentence = word & ~asks & (n_words > 3 - (width == 1))

        recurs = filled & self._recurring() & (value | ~date)
        closed = 20 * count(filled & ~recurs) < count(filled)  # its values hardly ever are new
        self.foreign = word & ~recurs & (self.numeric | closed)
        like = SURE * (self.values | recurs) + (sentence & self.prose)
        unlike = self.foreign * np.where(self.numeric, SURE, 1)
        unlike += word & ~recurs & is_short & self.prose
        unlike *= [[row.index(cell) == at for at, cell in enumerate(row)] for row in cells.tolist()]
        self.score: Ints = (unlike - like).sum(axis=1)  # of each row: above 0 for a heading
        self.is_data: Mask = (self.score <= 0) & like.any(axis=1)

        widths = 1 + (cells[:, 1:] != "").sum(axis=1)  # the first column may go without a name
        self.is_full: Mask = widths > max(np.median(widths[body]) / 2, widths.max() > 1)

    def _recurring(self) -> Mask:
        """s1 counts as s2. A header that comes again must not vouch for itself."""
        shapes = [[re.sub(r"\d+", "0", cell) for cell in row] for row in self.cells]
        distinct = dict(zip(map(tuple, self.cells), shapes, strict=True)).values()
        may_repeat = not (self.numeric | self.prose).any()  # rows of categories do
        counts = Counter(
            pair for row in (shapes if may_repeat else distinct) for pair in enumerate(row)
        )
        return np.array([[counts[pair] > 1 for pair in enumerate(row)] for row in shapes])
