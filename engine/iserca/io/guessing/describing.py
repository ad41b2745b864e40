"""Decides what a column's cells are, in the same way for every kind of file."""

from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats
from iserca.edits import Role
from iserca.errors import AmbiguousError, counted
from iserca.io.guessing.dates import MONTH_AS_DECIMAL, WRITTEN_DATE
from iserca.io.guessing.numbers import Reading, needs_point, plain_numbers, read_numbers
from iserca.io.options import DECIMAL_MARKS
from iserca.table.cells import as_text, encoded, is_number, is_text, meaningful
from iserca.table.columns import MANY, Column, Kind
from iserca.table.dataset import cells_key, numbers_key
from iserca.table.store import Store
from iserca.table.thumbnails import SUFFIXES
from iserca.table.vectors import vector_rows, vector_width

_SAMPLE = 2_000  # cells that show what kind a column is
_VECTOR_SAMPLE = 500  # first rows; a whole column of embeddings may not fit in memory
_MOSTLY = 0.8  # the share of cells that makes a column numbers, dates or pictures
_VARIED = 0.9  # the same for distinct cells, where one word for "missing" is common
_PROSE_WORDS = 3  # on average, in cells that are texts and not names
_UNSPACED_LETTERS = 6  # the same, for scripts that put no spaces between words
_FEWEST_COUNTED = 5  # rows; fewer may be in order by chance
_THOUSANDS_CELLS = 8  # this many with exactly three digits after the mark is no chance
_PICTURE = rf"(?i)({'|'.join(SUFFIXES).replace('.', '[.]')})$"


@dataclass(frozen=True)
class Profile:
    """A column, and what else helps to guess its role."""

    column: Column
    n_rows: int
    whole: bool = False  # whole numbers only
    low: float = 0.0
    high: float = 0.0
    counts_up: bool = False  # as row numbers do
    in_order: bool = False  # whole numbers by which the rows are sorted
    padded: bool = False  # with zeros in front, as codes are
    repeats: float = 0.0  # the share of sampled cells that an earlier one equals
    note: str | None = None
    mark: str | None = None  # the decimal mark that its cells need
    in_doubt: bool = False  # its numbers may depend on the decimal mark

    @property
    def marks_unlabeled(self) -> bool:
        """Whether it looks like scikit-learn's labels: -1 for unknown, then 0, 1, ..."""
        return self.whole and self.low == -1 and self.column.distinct > 2


def describe(store: Store, position: int, name: str, n_rows: int, mark: str = "point") -> Profile:
    """Look at a whole column. If it is numbers written as text, store their values too."""
    cells = store.read(cells_key(position), 0, min(n_rows, _VECTOR_SAMPLE))
    if width := vector_width(cells):
        pieces = store.pieces(cells_key(position), 0, n_rows)
        gaps = sum(int((~np.isfinite(vector_rows(p, width))).any(axis=1).sum()) for p in pieces)
        column = Column(name, Kind.VECTOR, Role.IGNORE, gaps, None, n_rows - gaps, width=width)
        return Profile(column, n_rows)
    if len(cells) < n_rows:
        cells = store.read(cells_key(position), 0, n_rows)
    if is_number(cells.type):
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return profile_numbers(name, values)
    if is_text(cells.type) and (found := _written_numbers(name, cells, mark)):
        profile, values = found
        if 1 < profile.low <= profile.high < 13 and _is_months(cells[:100]):
            column = profile_words(name, cells).column
            return Profile(replace(column, kind=Kind.DATE), n_rows)
        stored = pa.array(values, mask=~np.isfinite(values) if profile.column.missing else None)
        is_small = profile.whole and max(-profile.low, profile.high) < 2**31  # these pack tightly
        store.write(0, {numbers_key(position): stored.cast(pa.int32()) if is_small else stored})
        padded = profile.whole and pc.any(pc.match_substring_regex(cells[:100], r"^0\d+$")).as_py()
        return replace(profile, padded=bool(padded))
    return profile_words(name, cells)


def _is_months(text: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, f"{MONTH_AS_DECIMAL}|^$")).as_py())


def _written_numbers(name: str, text: pa.Array, mark: str) -> tuple[Profile, Floats] | None:
    if mark == "point" and (values := plain_numbers(text)) is not None:
        is_sure = needs_point(text)
        profile = profile_numbers(name, values)
        return replace(profile, mark="point" if is_sure else None, in_doubt=not is_sure), values
    if not _is_mostly_numbers(read_numbers(_sample(text))):
        return None
    reading = read_numbers(text)
    if not _is_mostly_numbers(reading):
        return None
    values = reading.under(reading.mark or mark)
    profile = profile_numbers(name, values)
    if len(bad := np.flatnonzero(reading.filled & np.isnan(values))):
        note = (
            f"{name}: {counted(len(bad), 'cell')} with no number, such as "
            f"{text[bad[0]].as_py()[:30]!r} in row {bad[0]}, counted as missing."
        )
        profile = replace(profile, note=f"{note} {profile.note or ''}".strip())
    return replace(profile, mark=reading.mark, in_doubt=reading.mark is None), values


def _is_mostly_numbers(reading: Reading) -> bool:
    parsed = np.count_nonzero(~np.isnan(reading.under("point")))
    filled = np.count_nonzero(reading.filled)
    return bool(parsed >= _MOSTLY * filled or parsed == filled - 1 > 1) or reading.share >= _VARIED


def _sample(cells: pa.Array) -> pa.Array:
    return cells.take(np.arange(0, len(cells), max(1, len(cells) // _SAMPLE)))


def profile_numbers(name: str, values: Floats) -> Profile:
    is_finite = np.isfinite(values)
    finite = values if is_finite.all() else values[is_finite]
    missing = len(values) - len(finite)
    if not len(finite):
        return Profile(Column(name, Kind.EMPTY, Role.IGNORE, missing, None, 0), len(values))
    low, high = float(finite.min()), float(finite.max())
    unit = max(-low, high) if low < high and not 1e-100 < max(-low, high) < 1e100 else 1
    scaled = finite if unit == 1 else finite / unit  # or their squares would not fit
    sample = finite[:: max(1, len(finite) // _SAMPLE)]
    distinct = len(np.unique(sample))
    repeats = 1 - distinct / len(sample)
    if distinct <= MANY and len(sample) < len(finite):
        distinct = len(pc.unique(pa.array(finite)))
    whole = bool((sample % 1 == 0).all() and (np.floor(finite) == finite).all())
    mean = low if low == high else float(scaled.mean()) * unit
    spread = 0.0 if low == high else float(scaled.std()) * unit
    column = Column(name, Kind.NUMBER, Role.IGNORE, missing, mean, min(distinct, MANY + 1), spread)
    infinite = int(np.isinf(values).sum()) if missing else 0
    note = f"{name}: {counted(infinite, 'infinite cell')} counted as missing." if infinite else None
    counts_up = whole and _counts_up(finite)
    in_order = whole and len(sample) > _FEWEST_COUNTED and bool((np.diff(sample) >= 0).all())
    return Profile(
        column, len(values), whole, low, high, counts_up, in_order, repeats=repeats, note=note
    )


def _counts_up(values: Floats) -> bool:
    """Row numbers, even if they restart or run backward, a few are gone, or they are shuffled."""
    if len(values) < _FEWEST_COUNTED:
        return False
    spans_rows = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    is_complete = spans_rows and len(np.unique(values)) == len(values)
    return bool(is_complete or any(np.mean(np.diff(values) == step) > _MOSTLY for step in (1, -1)))


def profile_words(name: str, cells: pa.Array) -> Profile:
    codes, distinct = encoded(cells)
    filled = int(np.count_nonzero(codes >= 0))
    repeats = 1 - len(distinct) / max(filled, 1)
    sample = _sample(distinct)

    def share(pattern: str) -> float:
        return float(pc.mean(pc.match_substring_regex(sample, pattern)).as_py())

    def average(pattern: str) -> float:
        return float(pc.mean(pc.count_substring_regex(sample, pattern)).as_py())

    if not filled:
        kind = Kind.EMPTY
    elif pa.types.is_temporal(cells.type) or share(WRITTEN_DATE) >= _MOSTLY:
        kind = Kind.DATE
    elif share(_PICTURE) >= _MOSTLY and share("://") == 0:
        kind = Kind.PICTURE
    elif repeats < _MOSTLY and (
        average(r"\S+") >= _PROSE_WORDS
        or average(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]") >= _UNSPACED_LETTERS
    ):
        kind = Kind.TEXT
    else:
        kind = Kind.CATEGORY
    column = Column(name, kind, Role.IGNORE, len(codes) - filled, None, len(distinct))
    note = _near_twins(name, sample.to_pylist()) if kind == Kind.CATEGORY else None
    return Profile(column, len(codes), repeats=repeats, note=note)


def _near_twins(name: str, values: list[str]) -> str | None:
    """They may be a typing slip, but `hid` and `hId` are two real classes in a well-known set."""
    seen: dict[str, str] = {}
    for value in values:
        twin = seen.setdefault(normalize("NFKC", value).casefold().rstrip(".\0"), value)
        if twin != value:
            return f"{name}: {twin[:30]!r} and {value[:30]!r} look alike, but count as different."
    return None


def settle_decimal_mark(
    store: Store, profiles: list[Profile], n_rows: int, given: str | None, semicolons: bool
) -> list[Profile]:
    """Read cells such as 1,234 as the file's other columns are written. Never guess silently."""
    marks = {profile.mark for profile in profiles} - {None}
    agreed = given or (marks.pop() if len(marks) == 1 else None)
    settled = list(profiles)
    for position, profile in enumerate(profiles):
        if not profile.in_doubt or agreed == "point":
            continue
        text = store.read(cells_key(position), 0, n_rows)
        suspect = "[.,]" if agreed or marks or semicolons else ","
        if not pc.any(pc.match_substring_regex(text, suspect)).as_py():
            continue
        reading = read_numbers(text)
        if reading.ambiguous.any():
            mark = reading.mark or agreed or _mark_by_shape(profile.column.name, text, reading)
            settled[position] = describe(store, position, profile.column.name, n_rows, mark)
    return settled


def _mark_by_shape(name: str, text: pa.Array, reading: Reading) -> str:
    """950 beside many like 1,234 means thousands: fixed decimals would have written 950,000."""
    row = int(reading.ambiguous.argmax())
    example = meaningful(as_text(text[row : row + 1]))[0].as_py()
    if reading.ambiguous.sum() >= _THOUSANDS_CELLS and (reading.point == reading.comma).any():
        return "point" if "," in example else "comma"
    raise AmbiguousError(
        f"{example!r} in row {row} of the column {name!r} is {reading.point[row]:g} if the decimal "
        f"mark is a point, and {reading.comma[row]:g} if it is a comma.",
        "decimal",
        DECIMAL_MARKS,
    )
