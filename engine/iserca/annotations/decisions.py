"""What was decided about each row, by whom, and what the others said."""

import numpy as np

from iserca.annotations.journal import Journal
from iserca.arrays import GroupId, Ints, Mask
from iserca.edits import Source, Stamp

FREE, ASIDE, REMOVED = -1, -2, -3  # in place of a GroupId
NOBODY = -1


class Decisions:
    """Each array has one value for each row."""

    def __init__(self, journal: Journal, n_rows: int, n_first: int) -> None:
        self._journal = journal
        self.group_of = np.where(np.arange(n_rows) < n_first, FREE, REMOVED).astype(np.int32)
        self.seen_in = np.full(n_rows, FREE, np.int32)
        self.made_by = np.full(n_rows, NOBODY, np.int32)  # a position in `stamps`
        self.disputed = np.zeros(n_rows, bool)  # an import differs, and nobody has decided since
        self.statements: dict[str, Ints] = {}  # each author's own `group_of`
        self.stamps: list[Stamp] = []  # of every part of every edit so far

    def decide(self, rows: Ints, verdict: int, overruled: Mask | bool = False) -> Ints:
        """Record the latest stamp's verdict, and give the rows on which it now stands.

        An import is only noted on a row that someone else has decided, or that is `overruled`.
        """
        put, stamp = self._journal.set, self.stamps[-1]
        is_present = self.group_of[rows] != REMOVED
        if stamp.author not in self.statements:
            blank = np.full(len(self.group_of), FREE, np.int32)
            self._journal.put(self.statements, stamp.author, blank)
        if stamp.source == Source.IMPORT:
            standing = self.group_of[rows]
            is_kept = (standing != FREE) & ~self._imported_from(rows, stamp.author) | overruled
            put(self.statements[stamp.author], rows[is_present], verdict)
            kept, rows = rows[is_present & is_kept], rows[is_present & ~is_kept]
            if verdict == FREE:  # the import is withdrawn, and with it its objection
                put(self.disputed, kept, self.disputed[kept] & self._differs(kept))
            else:
                put(self.disputed, kept[self.group_of[kept] != verdict], True)
        else:
            if not is_present.all():
                raise ValueError(f"Row {rows[is_present.argmin()]} is not in the project.")
            put(self.statements[stamp.author], rows, verdict)
            put(self.disputed, rows, False)
        put(self.group_of, rows, verdict)
        put(self.made_by, rows, NOBODY if verdict == FREE else len(self.stamps) - 1)
        # Withdrawing an import leaves a cluster that the person named with the rows they saw.
        if verdict != FREE or stamp.source != Source.IMPORT:
            put(self.seen_in, rows, FREE)
        return rows

    def deny(self, rows: Ints, group: GroupId) -> None:
        """The rows leave a group, and a person who says so has answered whoever put them there."""
        self.decide(rows[self.members(group)[rows]], FREE)
        for said in self.statements.values() if self.stamps[-1].source != Source.IMPORT else ():
            self._journal.set(self.disputed, rows[said[rows] == group], False)

    def see(self, rows: Ints, group: GroupId) -> None:
        rows = rows.astype(np.intp)
        self._journal.set(self.seen_in, rows[self.group_of[rows] == FREE], group)

    def relabel(self, old: GroupId, new: int) -> None:
        """Wherever anyone spoke of one group, they now speak of another, or of none."""
        if new == FREE:
            self._journal.set(self.made_by, np.flatnonzero(self.group_of == old), NOBODY)
        for array in (self.group_of, self.seen_in, *self.statements.values()):
            self._journal.set(array, np.flatnonzero(array == old), new)
        disputed = np.flatnonzero(self.disputed)
        self._journal.set(self.disputed, disputed, self._differs(disputed))

    def members(self, group: GroupId) -> Mask:
        """The rows that were confirmed or seen in a group."""
        found: Mask = (self.group_of == group) | (self.seen_in == group)
        return found

    def _imported_from(self, rows: Ints, author: str) -> Mask:
        made_by, position = np.unique(self.made_by[rows], return_inverse=True)
        stamps = [self.stamps[each] for each in made_by.tolist()]
        found = [stamp.source == Source.IMPORT and stamp.author == author for stamp in stamps]
        return np.asarray((np.array(found, bool) & (made_by != NOBODY))[position])

    def _differs(self, rows: Ints) -> Mask:
        differs = np.zeros(len(rows), bool)
        for said in self.statements.values():
            differs |= (said[rows] != FREE) & (said[rows] != self.group_of[rows])
        return differs
