"""What the learner reports to the window. NumPy only, so that the window starts fast."""

from collections.abc import Container
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import Floats, GroupId, Ints
from iserca.edits import Edit, Link, Merge

LEARNER_VERSION = 3  # goes up when the same edits give other labels
NO_GROUP = -1  # in place of a key
_MOST_SEEN = 500  # rows that tell a cluster from any other, and still keep an edit small


class Origin(IntEnum):
    """Where a row's label comes from."""

    GIVEN = 0  # a person confirmed this row, here or in an imported file
    IMPLIED = 1  # follows from links
    PREDICTED = 2


def placeholder(key: int, name_keys: Container[str]) -> str:
    """What a group without a name is called. No name that a person gave is used twice."""
    name = f"Group {key + 1}"
    while name_key(name) in name_keys:
        name += " (unnamed)"
    return name


@dataclass(frozen=True)
class Group:
    """One group of rows: declared by an edit, or only guessed."""

    key: int  # small, and stable as learning goes on
    id: GroupId | None  # None while it is only guessed
    name: str  # the user's, or its `placeholder`
    named: bool
    size: int
    # The row by which `Name` finds this group: one that is given or seen in it if it is declared,
    # and else one that is given or seen in none. -1 if there is no such row.
    anchor: int
    typical: tuple[int, ...]  # up to three rows
    traits: tuple[tuple[int, float], ...]  # (feature, standard deviations off the other rows)
    looks_like: int = NO_GROUP  # the key of a group that it is often confused with


@dataclass(frozen=True, eq=False)
class Question:
    """Is `row` the same kind as `other`?"""

    row: int
    other: int
    recheck: bool  # the pair was answered before, and the model doubts the answer


@dataclass(frozen=True)
class RowQuestion:
    """What is `row`?"""

    row: int
    likeliest: tuple[tuple[int, float], ...]  # (key, probability) of up to ten groups, best first


@dataclass(frozen=True)
class ChainStep:
    """One assertion in a contradiction, with the edit that drops it."""

    link: Link
    drop: Edit
    source: str  # "link", "set" (both rows are confirmed in one group), "names" or "excluded"


@dataclass(frozen=True)
class Conflict:
    """Same-links that lead from one row to another, then the different-link between the two."""

    steps: tuple[ChainStep, ...]
    weakest: int  # the step that is left out of learning until the user decides


@dataclass(frozen=True, eq=False)
class Grouping:
    """The label of every row, and how the links fare."""

    labels: Ints  # (rows,) a group's key; NO_GROUP for a row that is set aside or removed
    confidence: Floats  # (rows,)
    origin: Ints  # (rows,) an Origin
    typicality: Floats  # (rows,) how well a row fits its group, were it not linked or confirmed
    runner_up: Ints  # (rows,) the key of the likeliest other group, or NO_GROUP
    suspicion: Floats  # (rows,) how likely its given label is wrong; 0 if it has none
    calibrated: bool  # whether there is enough evidence for `confidence` to mean a chance
    linked: Ints  # the rows that a link or an exclusion speaks of
    groups: tuple[Group, ...]  # in the order of their keys
    unfamiliar: Ints  # rows that are unlike any group
    unmet: tuple[Link, ...]  # the unforced model puts these on the wrong side of even odds
    doubted: tuple[Link, ...]  # probably slips
    conflicts: tuple[Conflict, ...]

    @cached_property
    def by_key(self) -> dict[int, Group]:
        return {group.key: group for group in self.groups}

    @cached_property
    def names(self) -> dict[int, str]:
        return {group.key: group.name for group in self.groups}

    def seen(self, group: Group) -> Ints:
        """Rows that stand for a group in an edit: its anchor, its linked rows, and a sample."""
        rows = np.flatnonzero(self.labels == group.key)
        linked = self.linked[self.labels[self.linked] == group.key]
        rows = np.union1d(linked, rows[:: len(rows) // _MOST_SEEN + 1]).astype(np.intp)
        return np.r_[group.anchor, rows[rows != group.anchor]] if group.anchor >= 0 else rows

    def merge(self, first: Group, second: Group) -> Merge:
        """The edit that makes one group of two."""
        return Merge(self.seen(first), self.seen(second), (first.id, second.id))
