"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and 40 kg."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Mask
from iserca.table.cells import NO_TEXT, as_floats, encoded, matches

_GLANCE = 30  # cells that show how plain numbers are written
_NOT_THOUSANDS = re.compile(r"\.(\d{0,2}|\d{4,})$|^[-+]?(0?|\d{4,})\.|\..*[eE]")


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d\d)*[{thousands}]\d{{3}}|(?:[ ']\d{{3}})+)"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"(?i)^[-+]?(?:(?:{digits})(?:e[-+]?\d+)?|inf|infinity)$"


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|INR|JPY|kr\.?|Rs\.?|Rp)"
_LETTER = r"A-Za-z\x{a1}-\x{ffff}"  # and signs such as °; \pL takes 10 ms to compile, each time
_UNIT = (
    rf"^(?P<number>.*\d) ?(?P<unit>[%{_LETTER}][{_LETTER}/.]{{0,7}}|[{_LETTER}/]{{0,7}}[mnst][23])$"
)
_MULTIPLES = {"k": "e3", "K": "e3", "M": "e6"}
_RESPELLINGS = (
    ("[−–]", "-"),
    ("’", "'"),
    ("∞", "inf"),
    (rf"^{_CURRENCY} *-$|^- +{_CURRENCY}$", "0"),  # Excel's accounting format
    (rf"^([-+(]?){_CURRENCY} *| *{_CURRENCY}(\)?)$", r"\1\2"),
    (r"^\((.*)\)$", r"-\1"),  # accountants' negatives
    (r"^(-?)%(.*\d)$", r"\1\2%"),  # as in Turkish
    (r"^(.*\d)-$", r"-\1"),
)


@dataclass(frozen=True, eq=False)
class Reading:
    """A column's cells as numbers, under each decimal mark. NaN where they are not one."""

    point: Floats
    comma: Floats
    filled: Mask  # the cells that are not missing
    share: float  # of the distinct cells that are numbers

    @property
    def mark(self) -> str | None:
        """The decimal mark that more cells need, if any does."""
        lead = int(np.isnan(self.comma).sum() - np.isnan(self.point).sum())
        return None if lead == 0 else "point" if lead > 0 else "comma"

    @property
    def ambiguous(self) -> Mask:
        """The cells that are a different number under each mark."""
        return (self.point < self.comma) | (self.point > self.comma)

    def under(self, mark: str) -> Floats:
        """The numbers under a mark. A cell that only the other mark explains keeps that value."""
        first, other = (self.point, self.comma) if mark == "point" else (self.comma, self.point)
        return np.where(np.isnan(first), other, first)


def needs_point(text: pa.Array) -> bool:
    """Whether the first of some plain numbers show that the point is not for thousands."""
    return any(_NOT_THOUSANDS.search(cell.as_py() or "") for cell in text[:_GLANCE])


def read_numbers(text: pa.Array) -> Reading:
    """Parse each distinct cell once."""
    codes, distinct = encoded(text)
    bare = _bare(distinct)
    point, comma = (np.append(_parse(bare, mark), np.nan) for mark in ("point", "comma"))
    share = np.count_nonzero(~(np.isnan(point) & np.isnan(comma))) / max(len(distinct), 1)
    return Reading(point[codes], comma[codes], codes >= 0, float(share))


def look_like_numbers(texts: list[str]) -> Mask:
    """Which texts are a number under either mark, with or without a unit."""
    bare = _bare(pc.utf8_trim_whitespace(pa.array(texts, pa.string())))
    bare = pc.coalesce(pc.struct_field(pc.extract_regex(bare, _UNIT), "number"), bare)
    return ~(np.isnan(_parse(bare, "point")) & np.isnan(_parse(bare, "comma")))


def respelled(text: pa.Array, mark: str) -> pa.Array:
    """Numbers with a decimal point, for Excel and JSON. Null for what they would alter, as 007."""
    is_plain = matches(text, rf"^-?(0|[1-9]\d{{0,14}})([{mark}]\d+)?([eE][-+]?\d\d?)?$")
    return pc.if_else(
        is_plain, pc.replace_substring(text, ",", ".") if mark == "," else text, NO_TEXT
    )


def unit_of(cells: pa.Array) -> str:
    """The currency or the unit that most of these numbers are written with, if any."""
    distinct = pc.utf8_normalize(encoded(cells)[1], "NFKC").to_pylist()
    units = Counter(re.sub(r"[-+−–()'’.,\s]|\d+([eE][-+]?\d+)?", "", cell) for cell in distinct)
    return next((unit for unit, _ in units.most_common(1) if unit not in _MULTIPLES), "")


def _bare(text: pa.Array) -> pa.Array:
    """Without currency or a unit that the column shares, and with an ordinary minus in front."""
    if pc.all(pc.match_substring_regex(text, r"^-?[0-9.,]*$")).as_py():
        return text
    text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in _RESPELLINGS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pc.extract_regex(text, _UNIT)
    units = set(pc.unique(pc.struct_field(parts, "unit")).drop_null().to_pylist())
    if units <= _MULTIPLES.keys():  # 1.2K beside 950
        for unit in units:
            text = pc.replace_substring_regex(text, rf"(\d){unit}$", rf"\1{_MULTIPLES[unit]}")
        parts = pc.extract_regex(text, _UNIT)
    if len(units) == 1:  # never mix kg with g
        return pc.coalesce(pc.struct_field(parts, "number"), text)
    return text


def _parse(text: pa.Array, mark: str) -> Floats:
    text = pc.if_else(pc.match_substring_regex(text, _PATTERNS[mark]), text, NO_TEXT)
    for separator in " '" + ("," if mark == "point" else "."):
        text = pc.replace_substring(text, separator, "")
    return as_floats(pc.replace_substring(text, ",", "."))
