"""What the learner reports to the window. NumPy only, so that the window starts fast."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Edit, Link, Merge


class Origin(IntEnum):
    """Where a row's label comes from."""

    GIVEN = 0  # confirmed, named or in the label column
    IMPLIED = 1  # follows from links
    PREDICTED = 2


@dataclass(frozen=True)
class Group:
    """One group of rows."""

    key: int  # small and stable as learning goes on: picks the color and the default name
    name: str  # the user's, or "Group <key + 1>"
    named: bool
    size: int
    anchor: int  # the row that edits use to refer to this group
    typical: tuple[int, ...]  # up to three rows
    traits: tuple[tuple[int, float], ...]  # (feature, standard deviations off the other rows)


@dataclass(frozen=True, eq=False)
class Question:
    """Is `row` the same kind as `other`?"""

    row: int
    other: int
    recheck: bool  # the pair was answered before, and the model doubts the answer


@dataclass(frozen=True)
class ChainStep:
    """One assertion in a contradiction, with the edit that drops it."""

    link: Link
    drop: Edit
    source: str  # "link", "set" (both rows are confirmed in one set) or "names"


@dataclass(frozen=True)
class Conflict:
    """Same-links that lead from one row to another, then the different-link between the two."""

    steps: tuple[ChainStep, ...]
    weakest: int  # the step that is left out of learning until the user decides


@dataclass(frozen=True, eq=False)
class Grouping:
    """The label of every row, and how the links fare."""

    labels: Ints  # (rows,) a group's key, or -1 for a row that is set aside
    confidence: Floats  # (rows,)
    origin: Ints  # (rows,) an Origin
    typicality: Floats  # (rows,) how well a row fits its group, were it not linked or confirmed
    linked: Ints  # the rows that a link or a set speaks of
    groups: tuple[Group, ...]  # in the order of their keys
    unfamiliar: Ints  # added rows that are unlike any group
    unmet: tuple[Link, ...]  # the unforced model puts these on the wrong side of even odds
    doubted: tuple[Link, ...]  # probably slips
    conflicts: tuple[Conflict, ...]

    def merge(self, first: Group, second: Group) -> Merge:
        """The edit that makes one group of two."""

        def rows(group: Group) -> Ints:
            linked = self.linked[self.labels[self.linked] == group.key]
            return np.append(group.anchor, linked[linked != group.anchor])

        return Merge(rows(first), rows(second))
