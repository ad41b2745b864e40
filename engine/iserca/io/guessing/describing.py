"""Decides what a column's cells are, in the same way for every kind of file."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats
from iserca.edits import Role
from iserca.errors import AmbiguousError, counted
from iserca.io.guessing.numbers import Reading, needs_point, read_numbers
from iserca.io.options import DECIMAL_MARKS
from iserca.table.cells import as_text, encoded, is_text, matches, meaningful, plain_numbers
from iserca.table.columns import MANY, Column, Kind
from iserca.table.dataset import cells_key, numbers_key
from iserca.table.store import Store
from iserca.table.thumbnails import SUFFIXES
from iserca.table.vectors import NUMBER, vector_rows, vector_width

_SAMPLE = 2_000  # cells that show what kind a column is
_VECTOR_SAMPLE = 500  # first rows; a whole column of embeddings may not fit in memory
_MOSTLY = 0.8  # the share of cells that makes a column numbers, dates or pictures
_VARIED = 0.9  # the same for distinct cells, where one word for "missing" is common
_PROSE_WORDS = 3  # on average, in cells that are texts and not names
_FEWEST_COUNTED = 5  # rows; fewer may be in order by chance
_THOUSANDS_CELLS = 8  # this many with exactly three digits after the mark is no chance
WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\S+"  # these scripts put no spaces
_PICTURE = rf"(?i)({'|'.join(SUFFIXES).replace('.', '[.]')})$"
_NESTED = (
    rf"""^(\({NUMBER}, |\[[\s\[]*({NUMBER}[\s,\]]|['"{{\]])|\{{\s*['"}}]|b['"]|[!-~]{{400}})"""
)
_CUT_VECTOR = rf"{NUMBER}[\s,]+\.\.\.[\s,]+{NUMBER}"

_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"\d\d?(st|nd|rd|th|er)?"
_MONTH_NAME = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|[eyt]|ust|.*ber)?"
)
_DATE = (  # only recognized, never parsed
    r"(?i)^(\pL+\.?,? )?(\d{1,4}[-/.年년] ?\d\d?([-/.] ?\d{1,4}|[月월].*)|\d\d?:\d\d|\d{8}t\d"
    rf"|{_YEAR}[-/ ]?[qw]\d|{_YEAR}[-/]\d\d|q?\d\d?[-/ ]{_YEAR}|{_DAY}[-. ]*{_MONTH_NAME}"
    rf"|{_MONTH_NAME}\.?[- ]{_DAY}|{_DAY}[-. ]+(de |of )?\pL+[-., ]+(de )?{_YEAR}( \pL)?)"
    r"([-+:.,t \dz]|[ap]m|at|uhr|utc|gmt|[a-z]{1,3}[sde]t)*$"
)
_DATE_IN_DIGITS = rf"^({_MONTH}\.{_YEAR}|{_YEAR}{_MONTH}(([0-2]\d|3[01])(\d{{4}}|\d{{6}})?)?|)$"


@dataclass(frozen=True)
class Profile:
    """A column, and what else helps to guess its role."""

    column: Column
    n_rows: int
    repeats: float = 0.0  # the share of sampled cells that an earlier one equals
    whole: bool = False  # whole numbers only
    low: float = 0.0
    high: float = 0.0
    counts_up: bool = False  # as row numbers do
    in_order: bool = False  # whole numbers by which the rows are sorted
    padded: bool = False  # with zeros in front, as codes are
    mean_words: float = 0.0  # in a cell
    plain_words: float = 0.0  # the share of them that start with no capital and no digit
    note: str | None = None
    mark: str | None = None  # the decimal mark that its cells need
    in_doubt: bool = False  # its numbers may depend on the decimal mark

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def words(self) -> str:
        """The name's words, in lower case and without digits: `tweet id` for tweetID2."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)
        return " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))


def describe(
    store: Store, position: int, name: str, n_rows: int, mark: str = "point", first_row: int = 0
) -> Profile:
    """Look at a whole column. If it is numbers that are not plainly written, store their values."""
    cells = store.read(cells_key(position), 0, min(n_rows, _VECTOR_SAMPLE))
    values = plain_numbers(cells) if mark == "point" else None
    if values is None and (width := vector_width(cells)):
        pieces = store.pieces(cells_key(position), 0, n_rows)
        gaps = sum(int((~np.isfinite(vector_rows(p, width))).any(axis=1).sum()) for p in pieces)
        column = Column(name, Kind.VECTOR, Role.IGNORE, gaps, None, n_rows - gaps, width=width)
        return Profile(column, n_rows)
    if len(cells) < n_rows:
        cells = store.read(cells_key(position), 0, n_rows)
        values = None if values is None else plain_numbers(cells)
    if values is not None:
        is_written = is_text(cells.type)
        is_sure = is_written and needs_point(cells)
        profile = profile_numbers(name, values, "point" if is_sure else None, is_written > is_sure)
    elif is_text(cells.type) and (reading := _written_numbers(cells)):
        values = reading.under(reading.mark or mark)
        store.write(0, {numbers_key(position): pa.array(values)})
        profile = profile_numbers(name, values, reading.mark, reading.mark is None)
        if len(bad := np.flatnonzero(reading.filled & np.isnan(values))):
            note = (
                f"{name}: {counted(len(bad), 'cell')} with no number, such as "
                f"{cells[bad[0]].as_py()[:30]!r} in row {first_row + bad[0]}, counted as missing."
            )
            profile = replace(profile, note=f"{note} {profile.note or ''}".strip())
    else:
        return profile_words(name, cells)
    if profile.low > 1 and (profile.whole or profile.high < 13):
        digits = as_text(_sample(cells)).fill_null("")
        if profile.column.distinct > 3 and matches(digits, _DATE_IN_DIGITS).all():
            return profile_words(name, cells, is_date=True)
        if profile.low > 2**53 and matches(digits, r"^\d*$").all():  # ids, which floats round
            # A project that takes these rows may hold the column as numbers.
            store.write(0, {numbers_key(position): pa.array(values)})
            return profile_words(name, cells)
    if profile.whole and is_text(cells.type) and matches(cells[:100], r"^0\d+$").any():
        profile = replace(profile, padded=True)
    if profile.column.missing and _has_blanks(cells):
        profile = replace(profile, column=replace(profile.column, has_blanks=True))
    return profile


def _has_blanks(cells: pa.Array) -> bool:
    return bool(cells.null_count or (is_text(cells.type) and matches(cells, r"^\s*$").any()))


def _written_numbers(text: pa.Array) -> Reading | None:
    if not _is_mostly_numbers(read_numbers(_sample(text))):
        return None
    return reading if _is_mostly_numbers(reading := read_numbers(text)) else None


def _is_mostly_numbers(reading: Reading) -> bool:
    parsed = np.count_nonzero(~np.isnan(reading.under("point")))
    filled = np.count_nonzero(reading.filled)
    return bool(parsed >= _MOSTLY * filled or parsed == filled - 1 > 1) or reading.share >= _VARIED


def _sample(cells: pa.Array) -> pa.Array:
    return cells.take(np.arange(0, len(cells), max(1, len(cells) // _SAMPLE)))


def profile_numbers(
    name: str, values: Floats, mark: str | None = None, in_doubt: bool = False
) -> Profile:
    is_finite = np.isfinite(values)
    finite = values if is_finite.all() else values[is_finite]
    missing = len(values) - len(finite)
    if not len(finite):
        return Profile(Column(name, Kind.EMPTY, Role.IGNORE, missing, None, 0), len(values))
    low, high = float(finite.min()), float(finite.max())
    unit = max(-low, high) if low < high and not 1e-100 < max(-low, high) < 1e100 else 1
    scaled = finite if unit == 1 else finite / unit  # or their squares would not fit
    sample = finite[:: max(1, len(finite) // _SAMPLE)]
    distinct = 1 + int(np.count_nonzero((ranked := np.sort(sample))[1:] != ranked[:-1]))
    repeats = 1 - distinct / len(sample)
    if distinct <= MANY and len(sample) < len(finite):
        distinct = len(pc.unique(pa.array(finite)))
    whole = low % 1 == high % 1 == 0 and bool((np.floor(finite) == finite).all())
    mean = low if low == high else float(scaled.sum()) / len(scaled) * unit
    deviations = scaled - mean / unit
    spread = math.sqrt(deviations @ deviations / len(scaled)) * unit
    column = Column(name, Kind.NUMBER, Role.IGNORE, missing, mean, min(distinct, MANY + 1), spread)
    infinite = int(np.isinf(values).sum()) if missing else 0
    note = f"{name}: {counted(infinite, 'infinite cell')} counted as missing." if infinite else None
    is_countable = whole and len(finite) >= _FEWEST_COUNTED
    # Row numbers, even if they are shuffled or a few are gone.
    counts_up = is_countable and low in (0, 1) and not repeats and _MOSTLY * high < len(finite)
    in_order = is_countable and bool((sample == ranked).all())
    facts = repeats, whole, low, high, counts_up, in_order
    return Profile(column, len(values), *facts, note=note, mark=mark, in_doubt=in_doubt)


def profile_words(name: str, cells: pa.Array, is_date: bool = False) -> Profile:
    codes, distinct = encoded(cells)
    missing = int(np.count_nonzero(codes < 0))
    if missing == len(codes):
        return Profile(Column(name, Kind.EMPTY, Role.IGNORE, missing, None, 0), len(codes))
    repeats = 1 - len(distinct) / (len(codes) - missing)
    sample = pc.utf8_slice_codeunits(_sample(distinct), 0, 500)
    words, capitals = (
        float(pc.mean(pc.count_substring_regex(sample, pattern)).as_py())
        for pattern in (WORD, r"\s[^\pL\s]*[\p{Lu}\d]")
    )
    if is_date or pa.types.is_temporal(cells.type) or matches(sample, _DATE).mean() >= _MOSTLY:
        kind = Kind.DATE
    elif matches(sample, _PICTURE).mean() >= _MOSTLY and not matches(sample, "://").any():
        kind = Kind.PICTURE
    elif (
        re.search("binary|list|struct|map", str(cells.type))
        or matches(sample, _NESTED).mean() >= _MOSTLY
    ):
        kind = Kind.NESTED
    else:
        kind = Kind.TEXT if repeats < _MOSTLY and words >= _PROSE_WORDS else Kind.CATEGORY
    note = _near_twins(name, sample.to_pylist()) if kind == Kind.CATEGORY else None
    if kind == Kind.NESTED and matches(sample, _CUT_VECTOR).any():
        note = f"{name}: the vectors were cut short (...) in printing. Save them as Parquet or NPY."
    has_blanks = bool(missing) and _has_blanks(cells)
    column = Column(name, kind, Role.IGNORE, missing, None, len(distinct), has_blanks=has_blanks)
    is_words, plain = kind in (Kind.TEXT, Kind.CATEGORY), 1 - capitals / max(words - 1, 1)
    return Profile(
        column, len(codes), repeats, mean_words=words * is_words, plain_words=plain, note=note
    )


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
