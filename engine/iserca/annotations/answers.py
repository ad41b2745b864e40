"""The answers that stand on pairs of rows."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from iserca.annotations.journal import Journal
from iserca.arrays import Ints, Mask
from iserca.edits import Link, PairEdit, Source, Unlink

Pair = tuple[int, int]
SOURCES = tuple(Source)  # arrays hold a source as its position here
_UNSURE = -1


def ordered(a: int, b: int) -> Pair:
    """The key of a pair of rows."""
    return (int(a), int(b)) if a < b else (int(b), int(a))


@dataclass(frozen=True, eq=False)
class LinkTable:
    """Links as arrays of length m, oldest answer first."""

    ends: Ints  # (m, 2) rows as the edit gave them
    same: Mask
    source: Ints  # a position in SOURCES
    edit: Ints  # the position of its edit in the list
    times: Ints  # how often in a row the pair got this answer
    reversed: Mask  # whether it had the other answer before that

    @property
    def asked(self) -> Mask:
        """Whether each answers a suggested question."""
        return np.asarray(self.source == SOURCES.index(Source.ASKED))

    @property
    def drawn(self) -> Mask:
        """Whether the person chose the rows of each."""
        return np.asarray(self.source == SOURCES.index(Source.DRAWN))

    @property
    def checked(self) -> Mask:
        """Whether each is about a random pair of neighbors."""
        return np.asarray(self.source == SOURCES.index(Source.CHECK))

    def __getitem__(self, wanted: Mask | Ints) -> "LinkTable":
        return LinkTable(*(column[wanted] for column in vars(self).values()))


class _Answer(NamedTuple):
    order: int
    a: int
    b: int
    same: int  # 1, 0 or _UNSURE
    source: int
    edit: int
    times: int
    reversed: int


class Answers:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._answers: dict[Pair, _Answer] = {}

    def record(self, edit: PairEdit, edit_number: int, order: int) -> None:
        pair, source = ordered(edit.a, edit.b), edit.stamp.source
        old = self._answers.get(pair)
        if old and source == Source.IMPORT and old.same != _UNSURE:
            return
        answer = None
        if not isinstance(edit, Unlink):
            same = int(edit.same) if isinstance(edit, Link) else _UNSURE
            times, turned = 1, 0
            if old and _UNSURE not in (same, old.same):
                times, turned = (old.times + 1, old.reversed) if old.same == same else (1, 1)
            ends = int(edit.a), int(edit.b)
            answer = _Answer(order, *ends, same, SOURCES.index(source), edit_number, times, turned)
        self._journal.put(self._answers, pair, answer)

    def retract(self, same: bool, first: Mask, second: Mask) -> None:
        """Remove the links of one kind between two sets of rows."""
        links = self.table()
        a, b = links.ends.T
        crosses = (first[a] & second[b]) | (first[b] & second[a])
        for ends in links.ends[crosses & (links.same == same)].tolist():
            self._journal.put(self._answers, ordered(*ends), None)

    def table(self) -> LinkTable:
        flat = np.fromiter(chain.from_iterable(self._answers.values()), np.intp)
        rows = flat.reshape(-1, len(_Answer._fields))
        rows = rows[np.argsort(rows[:, 0])]
        rows = rows[rows[:, 3] != _UNSURE]
        same, source, edit, times, turned = rows[:, 3:].T
        return LinkTable(rows[:, 1:3], same == 1, source, edit, times, turned == 1)

    def unsure(self) -> set[Pair]:
        return {pair for pair, answer in self._answers.items() if answer.same == _UNSURE}

    def chunklet(self, row: int) -> Ints:
        """The row, then those that same-links join to it, nearest first."""
        links = self.table()
        must, found = links.ends[links.same], np.array([row])
        while len(new := np.setdiff1d(must[np.isin(must, found).any(axis=1)], found)):
            found = np.append(found, new)
        return found
