"""Checks that new rows are written and measured as a project's own were."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from iserca.arrays import Floats, Mask
from iserca.edits import Role
from iserca.errors import InputError, counted, listing
from iserca.io.guessing.numbers import unit_of
from iserca.table.cells import encoded, is_text, loose_positions
from iserca.table.columns import Kind
from iserca.table.dataset import Dataset

_UNIT_CELLS = 200
_MARGIN = 0.15  # of a column's range, on each side
_CHANCE = 0.02  # that a value of the project's kind lies outside even so
_FALSE_ALARMS = 0.01  # for a whole file
_MANY = 0.25  # the share of values outside that is more than a few odd rows


class NewRowCheck:
    """Takes a file's chunks, with their columns named as in the project."""

    def __init__(self, old: Dataset, needed: Collection[str], roles: Mapping[str, Role]) -> None:
        self._old, self._needed = old, needed
        features = [old.column(name) for name in needed if roles[name] == Role.FEATURE]
        self._ranges = {
            c.name: _usual_range(old.numbers(c.name))
            for c in features
            if c.kind == Kind.NUMBER and c.spread and not c.common_scale
        }
        self._known = {
            c.name: encoded(old.values(c.name))[1]
            for c in features
            if c.kind in (Kind.CATEGORY, Kind.TEXT)
        }
        self._gaps, self._unseen = Counter[str](), Counter[str]()
        self._read: dict[str, None] = {}
        self._shifted: dict[str, str] = {}

    def add(self, new: Dataset) -> Mask:
        """The rows whose labels cannot be trusted. Raises InputError if the units differ."""
        self._read |= dict.fromkeys(new.remarks)
        self._gaps.update({name: new.column(name).missing for name in self._needed})
        for name, known in self._known.items():
            codes, found = encoded(new.values(name))
            self._unseen[name] += int((loose_positions(found, known)[codes[codes >= 0]] < 0).sum())
        doubtful = np.zeros(new.n_rows, bool)
        for name in self._ranges:
            self._check_unit(new, name)
            doubtful |= self._off_scale(name, new.numbers(name))
        return doubtful

    def notes(self) -> list[str]:
        notes = list(self._read)
        if self._gaps.total():
            cells = counted(self._gaps.total(), "missing or unreadable cell")
            notes.append(f"Filled in {cells} to label the rows, in: {listing(list(+self._gaps))}.")
        if self._unseen.total():
            cells = counted(self._unseen.total(), "cell")
            notes.append(f"Found {cells} with a new category, in: {listing(list(+self._unseen))}.")
        if self._shifted:
            notes.append(
                "Many values lie outside the project's range, so these labels may be wrong. "
                f"Check the unit of: {listing(list(self._shifted.values()))}."
            )
        return notes

    def _check_unit(self, new: Dataset, name: str) -> None:
        cells = [table.values(name, 0, _UNIT_CELLS) for table in (new, self._old)]
        if all(is_text(each.type) for each in cells):
            found, wanted = map(unit_of, cells)
            if found and wanted and found.casefold() != wanted.casefold():
                raise InputError(
                    f"The column {name!r} is in {found} in {new.name}, but in {wanted} in the "
                    "project. Convert it first."
                )

    def _off_scale(self, name: str, values: Floats) -> Mask:
        """All rows if scaling makes the column fit, as with another unit; else those outside."""
        low, high = self._ranges[name]
        outside = (values < low) | (values > high)
        count, known = int(outside.sum()), values[np.isfinite(values)]
        expected = _CHANCE * len(known)
        if count <= _MANY * len(known):
            return np.zeros(len(values), bool)
        surprise = count * np.log(count / expected) - (count - expected)  # Chernoff's bound
        if surprise < np.log(len(self._ranges) / _FALSE_ALARMS):
            return np.zeros(len(values), bool)
        mean, usual = known.mean(), self._old.column(name).mean or 0.0
        self._shifted.setdefault(name, f"{name} (mean {mean:.4g}, against {usual:.4g})")
        scaled = known * usual / (mean or 1)
        return outside | (mean * usual > 0 and np.mean((scaled < low) | (scaled > high)) < _MANY)


def _usual_range(values: Floats) -> tuple[float, float]:
    low, high = np.nanpercentile(values, [0.5, 99.5])
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)
