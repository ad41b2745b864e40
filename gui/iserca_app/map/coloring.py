"""What color each point has, and the legend that says why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from iserca.arrays import Floats, Ints, lookup
from iserca.projection.layout import survey
from iserca.session.palette import NO_COLOR, PALETTE
from iserca_app import theme

BLANK = 0  # the code of a row with no value
_SHADES = 48
# Stops along viridis, short of its ends, which vanish on a dark or a white canvas.
_RAMP = np.array([(72, 50, 140), (49, 104, 142), (33, 145, 140), (83, 190, 103), (232, 212, 30)])


@dataclass(frozen=True)
class Category:
    """A group, or a value of a column."""

    key: int
    name: str
    color: int  # a position in the groups' palette
    detail: str = ""  # shown under the name on zooming in
    guessed: bool = False  # the name is no person's


@dataclass(frozen=True, eq=False)
class Coloring:
    codes: Ints  # (rows,) positions in the palette
    palette: tuple[QColor, ...]
    title: str = ""
    legend: tuple[Category, ...] = ()
    keys: Ints | None = None  # (rows,) each row's category
    of_groups: bool = False
    ends: tuple[str, str] | None = None  # of a continuous scale, in place of a legend


def plain(n_rows: int) -> Coloring:
    current = theme.current()
    return Coloring(np.ones(n_rows, np.uint8), (QColor(current.blank), QColor(current.muted)))


def by_category(
    title: str, keys: Ints, legend: Sequence[Category] = (), of_groups: bool = False
) -> Coloring:
    """`keys` holds -1 for no value. One that is not in the legend is its own color."""
    colors = np.arange(max([keys.max(), *(each.key for each in legend)]) + 1)
    colors[[each.key for each in legend]] = [each.color for each in legend]
    codes = lookup((1 + colors % len(PALETTE)).astype(np.uint8), keys, BLANK)
    palette = tuple(map(theme.group_color, [NO_COLOR, *range(len(PALETTE))]))
    return Coloring(codes, palette, title, tuple(legend), keys, of_groups)


def by_value(title: str, values: Floats, span: tuple[float, float] | None = None) -> Coloring:
    """NaN has no value. Unless given, the span leaves out the outer 1% at each end."""
    known = np.isfinite(values)
    if span is None:
        some = values[known][survey(int(known.sum()))]
        span = tuple(np.quantile(some, [0.01, 0.99], method="nearest")) if len(some) else (0, 1)
    low, high = span
    shares = np.clip((np.where(known, values, low) - low) / (high - low or 1), 0, 1)
    codes = np.where(known, 1 + np.rint(shares * (_SHADES - 1)), BLANK).astype(np.uint8)
    shades = (QColor(*shade) for shade in ramp(np.linspace(0, 1, _SHADES)).tolist())
    palette = (QColor(theme.current().blank), *shades)
    return Coloring(codes, palette, title, ends=(f"{low:.4g}", f"{high:.4g}"))


def ramp(shares: Floats) -> Ints:
    """Red, green and blue bytes on a last axis, for values from 0 to 1."""
    stops = np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, stops, band) for band in _RAMP.T], -1).astype(np.uint8)
