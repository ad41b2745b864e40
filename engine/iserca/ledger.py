"""Folds a list of edits into what they assert now. NumPy only: the window keeps one too."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from iserca.annotations.checks import check_edit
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
    parts,
)

Pair = tuple[int, int]

_FREE, _ASIDE = -1, -2  # a row's place when it is in no set
_NEVER = np.iinfo(np.int32).max


@dataclass
class _Record:
    name: str | None
    birth: int
    size: int = 0


@dataclass(frozen=True, eq=False)
class ConfirmedSet:
    """Rows that were confirmed as one kind, in ascending order."""

    rows: Ints
    name: str | None
    birth: int  # on the ledger's clock, which orders the groups' colors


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
        for part in parts(edit):
            check_edit(part, self.n_rows)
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
            rows = np.flatnonzero(self._place >= 0) if self._records else np.empty(0, np.intp)
            rows = rows[np.argsort(self._place[rows], kind="stable")]
            ends = np.searchsorted(self._place[rows], list(self._records), side="right")
            parts = zip(np.split(rows, ends), self._records.values(), strict=False)
            self._sets = tuple(ConfirmedSet(part, each.name, each.birth) for part, each in parts)
        return self._sets

    def set_of(self, rows: Ints) -> Ints:
        """The position in `sets` of each row's set, or -1."""
        place = self._place[rows]
        return np.where(place >= 0, np.searchsorted(list(self._records), place), -1)

    def is_aside(self, rows: Ints) -> Mask:
        """Whether each row is set aside."""
        aside: Mask = self._place[rows] == _ASIDE
        return aside

    def _replay(self) -> None:
        self._pairs: dict[Pair, bool] = {}
        self._repeated: dict[Pair, bool] = {}
        self._unsure: set[Pair] = set()
        self._place = np.full(self.n_rows, _FREE, np.int32)
        self._records: dict[int, _Record] = {}  # of the sets that have rows, by place
        self._ended: dict[str, int] = {}  # a name that is used again gets its birth back
        self._sets = None
        self._clock = 0
        self.n_recognized = 0  # times that rows were put into a group that existed
        self.n_fresh_starts = 0  # links between two rows that nothing had spoken of
        self.since = np.full(self.n_rows, _NEVER, np.int32)  # when a row was first spoken of
        self.retired: list[int] = []  # births of groups that edits have ended
        self.matched: dict[int, int] = {}  # when a row first had a same-link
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
        opening = not self._clock  # the first two rows need no match to keep their colors
        for row in (b, a):  # in a question, b stands for the older group
            if self.since[row] == _NEVER:
                self.since[row] = self._tick()
            if (same or opening) and row not in self.matched:
                self.matched[row] = self._tick()

    def _unlink(self, pair: Pair) -> None:
        self._pairs.pop(pair, None)
        self._repeated.pop(pair, None)

    def _birth(self, row: int) -> int:
        """When the group began that the person refers to by this row."""
        return self.matched.get(row) or self._tick()

    def _new_set(self, name: str | None, birth: int) -> int:
        place = self._tick()
        self._records[place] = _Record(name, self._ended.pop(name or "", birth))
        return place

    def _restart(self, leaving: Mask) -> None:
        """These rows do not take their old group's color along."""
        self.matched = {row: time for row, time in self.matched.items() if not leaving[row]}

    def _called(self, name: str | None) -> int | None:
        matches = (place for place, record in self._records.items() if record.name == name)
        return None if name is None else next(matches, None)

    def _move(self, rows: Ints, place: int) -> None:
        """Put rows into a set, or none, and retire the sets that this empties."""
        rows = _distinct(rows[self._place[rows] != place])
        before = self._place[rows]
        counts = np.bincount(before[before >= 0])
        for source in np.flatnonzero(counts).tolist():
            self._records[source].size -= int(counts[source])
            if not self._records[source].size:
                ended = self._records.pop(source)
                self.retired.append(ended.birth)
                if ended.name is not None:
                    self._ended[ended.name] = ended.birth
        self._place[rows] = place
        if place >= 0:
            self._records[place].size += len(rows)
            self.since[rows] = np.minimum(self.since[rows], self._tick())
        self._sets = None

    def _confirm(self, rows: Ints, name: str | None, joins: int | None) -> None:
        place = self._called(name)
        if place is None and joins is not None:
            host = self._records.get(int(self._place[joins]))
            if host is None:
                rows, place = np.append(rows, joins), self._new_set(name, self._birth(joins))
            elif name is None or host.name is None:
                host.name, place = name or host.name, int(self._place[joins])
        self.n_recognized += place is not None
        self._move(rows, self._new_set(name, self._tick()) if place is None else place)

    def _name(self, row: int, name: str | None) -> None:
        place, namesake = int(self._place[row]), self._called(name)
        if namesake is not None:
            rows = np.flatnonzero(self._place == place) if place >= 0 else np.array([row])
            self._move(rows, namesake)
        elif place >= 0:
            self._records[place].name, self._sets = name, None
        elif name is not None:
            self._move(np.array([row]), self._new_set(name, self._birth(row)))

    def _merge(self, first: Ints, second: Ints) -> None:
        in_first, in_second = self._mask(first), self._mask(second)
        for (a, b), same in list(self._pairs.items()):
            if not same and ((in_first[a] and in_second[b]) or (in_first[b] and in_second[a])):
                self._unlink((a, b))
        rows = np.concatenate([first, second])
        place, touched = int(self._place[first[0]]), self._place[rows]
        touched = touched[(touched >= 0) & (np.diff(touched, prepend=_FREE) != 0)]
        places = list(dict.fromkeys(touched.tolist()))
        name = next(filter(None, (self._records[each].name for each in places)), None)
        if place < 0:
            place = self._new_set(None, self._birth(first[0]))
        if self._place[second[0]] < 0:
            self.retired.append(self._birth(second[0]))
        self._move(np.append(rows, np.flatnonzero(np.isin(self._place, places))), place)
        self._records[place].name = name
        self._restart(in_second)

    def _split(self, rows: Ints, stays: int) -> None:
        leaves = self._mask(rows)
        for (a, b), same in list(self._pairs.items()):
            if same and leaves[a] != leaves[b]:
                self._unlink((a, b))
        self._move(rows, self._new_set(None, self._tick()))
        self._restart(leaves)
        self._link(int(rows[0]), stays, same=False)

    def _mask(self, rows: Ints) -> Mask:
        mask = np.zeros(self.n_rows, bool)
        mask[rows] = True
        return mask


def _distinct(rows: Ints) -> Ints:
    rows = np.sort(rows)  # many times quicker than np.unique, which hashes
    return rows[np.diff(rows, prepend=-1) > 0]
