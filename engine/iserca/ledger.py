"""Folds a list of edits into what they assert now. NumPy only: the window keeps one too."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import assert_never

import numpy as np
from numpy.typing import ArrayLike

from iserca.arrays import Ints, Mask
from iserca.edits import (
    Batch,
    Confirm,
    Edit,
    Link,
    Merge,
    Name,
    Release,
    SetAside,
    Setup,
    Split,
    Unlink,
    Unsure,
)

Pair = tuple[int, int]

_FREE, _ASIDE = -1, -2  # a row's place when it is in no set
_NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class ConfirmedSet:
    """Rows that were confirmed as one kind, in ascending order."""

    rows: Ints
    name: str | None


def ordered(a: int, b: int) -> Pair:
    """The key of a pair of rows."""
    return (int(a), int(b)) if a < b else (int(b), int(a))


class Ledger:
    """The links, sets and names that a list of edits leaves standing."""

    def __init__(self, n_rows: int) -> None:
        self.n_rows = n_rows
        self.edits: list[Edit] = []
        self._sets: tuple[ConfirmedSet, ...] | None = None
        self._replay()

    def apply(self, edit: Edit) -> None:
        """Add an edit, or raise ValueError and change nothing."""
        _check(edit, self.n_rows)
        self.edits.append(edit)
        self._fold(edit)

    def undo(self) -> None:
        """Take back the last edit, if there is one."""
        if self.edits:
            self.edits.pop()
            self._replay()

    def prefix(self, n_edits: int) -> "Ledger":
        """The ledger as it was after its first `n_edits` edits."""
        earlier = Ledger(self.n_rows)
        earlier.edits = self.edits[:n_edits]
        earlier._replay()
        return earlier

    @property
    def pairs(self) -> Mapping[Pair, bool]:
        """Whether each linked pair (a < b) is the same, oldest answer first."""
        return self._pairs

    @property
    def repeated(self) -> Mapping[Pair, bool]:
        """For each pair that was answered again, whether the answer changed."""
        return self._repeated

    @property
    def unsure(self) -> Set[Pair]:
        """Pairs (a < b) that the person could not judge."""
        return self._unsure

    @property
    def aside(self) -> Ints:
        """The rows that are set aside."""
        return np.flatnonzero(self._place == _ASIDE)

    @property
    def sets(self) -> tuple[ConfirmedSet, ...]:
        """The confirmed sets, oldest first."""
        if self._sets is None:
            rows = np.flatnonzero(self._place >= 0) if self._names else np.empty(0, np.intp)
            rows = rows[np.argsort(self._place[rows], kind="stable")]
            ends = np.searchsorted(self._place[rows], list(self._names), side="right")
            members = zip(np.split(rows, ends), self._names.values(), strict=False)
            self._sets = tuple(ConfirmedSet(*member) for member in members)
        return self._sets

    def set_of(self, rows: Ints) -> Ints:
        """The position in `sets` of each row's set, or -1."""
        place = self._place[rows]
        return np.where(place >= 0, np.searchsorted(list(self._names), place), -1)

    def is_aside(self, rows: Ints) -> Mask:
        """Whether each row is set aside."""
        aside: Mask = self._place[rows] == _ASIDE
        return aside

    def _replay(self) -> None:
        self._pairs: dict[Pair, bool] = {}
        self._repeated: dict[Pair, bool] = {}
        self._unsure: set[Pair] = set()
        self._place = np.full(self.n_rows, _FREE, np.int32)
        self._names: dict[int, str | None] = {}  # of the sets that have rows
        self._sizes: dict[int, int] = {}
        self._sets = None
        self._clock = 0
        self.n_fresh_starts = 0  # links between two rows that nothing had spoken of
        # When each row was first spoken of. A group is as old as its oldest row.
        self.since = np.full(self.n_rows, _NEVER, np.int32)
        # The (age, row) of groups that edits have ended. Their colors stay taken.
        self.retired: list[tuple[int, int]] = []
        for edit in self.edits:
            self._fold(edit)

    def _fold(self, edit: Edit) -> None:
        match edit:
            case Link(a, b, same):
                self._link(a, b, bool(same))
            case Unlink(a, b):
                self._unlink(ordered(a, b))
            case Unsure(a, b):
                self._unlink(ordered(a, b))
                self._unsure.add(ordered(a, b))
            case Confirm(rows, name, joins):
                self._confirm(np.asarray(rows), name, joins)
            case Release(rows):
                self._move(np.asarray(rows), _FREE)
            case SetAside(rows):
                self._move(np.asarray(rows), _ASIDE)
            case Name(row, name):
                self._name(row, name)
            case Merge(first, second):
                self._merge(np.asarray(first), np.asarray(second))
            case Split(rows, stays):
                self._split(np.asarray(rows), stays)
            case Batch(edits):
                for part in edits:
                    self._fold(part)
            case Setup():
                pass
            case _:
                assert_never(edit)

    def _tick(self) -> int:
        self._clock += 1
        return self._clock

    def _link(self, a: int, b: int, same: bool) -> None:
        pair = ordered(a, b)
        if pair in self._pairs:
            self._repeated[pair] = self._pairs.pop(pair) != same
        self._pairs[pair] = same
        self._unsure.discard(pair)
        self.n_fresh_starts += bool(self.since[a] == self.since[b] == _NEVER)
        for row in (b, a):  # in a question, b stands for the older group
            if self.since[row] == _NEVER:
                self.since[row] = self._tick()

    def _unlink(self, pair: Pair) -> None:
        self._pairs.pop(pair, None)
        self._repeated.pop(pair, None)

    def _new_set(self, name: str | None) -> int:
        place = self._tick()
        self._names[place], self._sizes[place] = name, 0
        return place

    def _called(self, name: str | None) -> int | None:
        matches = (place for place, its_name in self._names.items() if its_name == name)
        return None if name is None else next(matches, None)

    def _move(self, rows: Ints, place: int) -> None:
        """Put rows into a set, or none, and forget the sets that this empties."""
        rows = _distinct(rows[self._place[rows] != place])
        before = self._place[rows]
        leaving, left = rows[before >= 0], before[before >= 0]
        counts = np.bincount(left)
        for source in np.flatnonzero(counts).tolist():
            self._sizes[source] -= int(counts[source])
            if not self._sizes[source]:
                del self._sizes[source], self._names[source]
                self._retire(leaving[left == source])
        self.since[leaving] = _NEVER  # or they would take their old group's color along
        self._place[rows] = place
        if place >= 0:
            self._sizes[place] += len(rows)
            self.since[rows] = np.minimum(self.since[rows], self._tick())
        self._sets = None

    def _retire(self, rows: Ints) -> None:
        oldest = int(rows[self.since[rows].argmin()])
        self.retired.append((int(self.since[oldest]), oldest))

    def _confirm(self, rows: Ints, name: str | None, joins: int | None) -> None:
        place = self._called(name)
        if place is None and joins is not None:
            host = int(self._place[joins])
            if host < 0:
                rows = np.append(rows, joins)
            elif name is None or self._names[host] is None:
                place = host
                self._names[host] = name or self._names[host]
        self._move(rows, self._new_set(name) if place is None else place)

    def _name(self, row: int, name: str | None) -> None:
        place, namesake = int(self._place[row]), self._called(name)
        if place < 0:
            if name is not None:
                self._confirm(np.array([row]), name, None)
        elif namesake is None:
            self._names[place] = name
            self._sets = None
        else:
            self._move(np.flatnonzero(self._place == place), namesake)

    def _merge(self, first: Ints, second: Ints) -> None:
        in_first, in_second = self._mask(first), self._mask(second)
        for (a, b), same in list(self._pairs.items()):
            if not same and ((in_first[a] and in_second[b]) or (in_first[b] and in_second[a])):
                self._unlink((a, b))
        if (self._place[second] < 0).all():
            self._retire(second)
            self.since[second] = _NEVER
        rows = np.concatenate([first, second])
        places = self._place[rows]
        touched = [place for place in self._names if (places == place).any()]
        touched.sort(key=lambda place: (places == place).argmax())
        name = next(filter(None, map(self._names.get, touched)), None)
        in_first_set = bool(touched) and (self._place[first] == touched[0]).any()
        place = touched[0] if in_first_set else self._new_set(None)
        self._move(np.append(rows, np.flatnonzero(np.isin(self._place, touched))), place)
        self._names[place] = name

    def _split(self, rows: Ints, stays: int) -> None:
        leaves = self._mask(rows)
        for (a, b), same in list(self._pairs.items()):
            if same and leaves[a] != leaves[b]:
                self._unlink((a, b))
        self._link(int(rows[0]), stays, same=False)
        self._move(rows, self._new_set(None))
        self.since[rows] = self._tick()

    def _mask(self, rows: Ints) -> Mask:
        mask = np.zeros(self.n_rows, bool)
        mask[rows] = True
        return mask


def _distinct(rows: Ints) -> Ints:
    rows = np.sort(rows)  # many times quicker than np.unique, which hashes
    return rows[np.diff(rows, prepend=-1) > 0]


def _check(edit: Edit, n_rows: int) -> None:
    match edit:
        case Link(a, b) | Unlink(a, b) | Unsure(a, b):
            _check_pair(a, b, n_rows)
            if isinstance(edit, Link) and edit.same not in (True, False):
                raise ValueError(f"The link ({a}, {b}) must be True or False, not {edit.same!r}.")
        case Confirm(rows, name, joins):
            as_row_numbers(rows, n_rows)
            _check_name(name)
            if joins is not None:
                as_row_numbers([joins], n_rows)
        case Release(rows) | SetAside(rows):
            as_row_numbers(rows, n_rows)
        case Name(row, name):
            as_row_numbers([row], n_rows)
            _check_name(name)
        case Merge(first, second):
            as_row_numbers(first, n_rows)
            as_row_numbers(second, n_rows)
        case Split(rows, stays):
            as_row_numbers(rows, n_rows)
            as_row_numbers([stays], n_rows)
            if (np.asarray(rows) == stays).any():
                raise ValueError(f"Row {stays} cannot both leave and stay in a split.")
        case Batch(edits):
            for part in edits:
                _check(part, n_rows)
        case Setup():
            pass
        case _:
            raise ValueError(f"{edit!r} is not an edit.")


def _check_pair(a: int, b: int, n_rows: int) -> None:
    if not (isinstance(a, int | np.integer) and isinstance(b, int | np.integer)):
        raise ValueError(f"The link ({a!r}, {b!r}) must hold whole row numbers.")
    if not (0 <= a < n_rows and 0 <= b < n_rows):
        raise ValueError(f"The link ({a}, {b}) is outside rows 0 to {n_rows - 1}.")
    if a == b:
        raise ValueError(f"The link ({a}, {b}) joins a row to itself.")


def as_row_numbers(rows: ArrayLike, n_rows: int) -> Ints:
    """Validated row numbers."""
    given = np.asarray(rows)
    if given.ndim != 1 or not given.size or given.dtype.kind not in "iu":
        raise ValueError("Rows must be a list of one or more whole row numbers.")
    for row in (given.min(), given.max()):
        if not 0 <= row < n_rows:
            raise ValueError(f"Row {row} is outside rows 0 to {n_rows - 1}.")
    return given


def _check_name(name: str | None) -> None:
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise ValueError(f"A group's name must be text that is not blank, not {name!r}.")
