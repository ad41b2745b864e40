"""What a person can do to a project. Everything else is derived from a list of these."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from iserca.arrays import Ints


@dataclass(frozen=True)
class Link:
    """Rows `a` and `b` are the same kind, or differ. Replaces an earlier link on that pair."""

    a: int
    b: int
    same: bool


@dataclass(frozen=True)
class Unlink:
    """Remove the link between two rows."""

    a: int
    b: int


@dataclass(frozen=True)
class Unsure:
    """The person could not tell. Nothing is learned, and the pair is not asked again."""

    a: int
    b: int


@dataclass(frozen=True, eq=False)
class Confirm:
    """These rows are all one kind. They leave any set that they were confirmed in before.

    They join the set called `name`, or else the set of the row `joins`, or else form a new one.
    """

    rows: Ints
    name: str | None = None
    joins: int | None = None


@dataclass(frozen=True, eq=False)
class Release:
    """These rows are no longer confirmed or set aside. Their pair links stay."""

    rows: Ints


@dataclass(frozen=True)
class Name:
    """Name the group of `row`, or clear its name. Different names mean different groups."""

    row: int
    name: str | None


@dataclass(frozen=True, eq=False)
class Merge:
    """Two groups, each given as its linked rows with its anchor first, are one.

    Retracts the different-links between them. The first group's name wins.
    """

    first: Ints
    second: Ints


@dataclass(frozen=True, eq=False)
class Split:
    """`rows` leave the group of the row `stays`, as a confirmed group of their own.

    Retracts the same-links that cross the split, and adds one different-link.
    """

    rows: Ints
    stays: int


@dataclass(frozen=True, eq=False)
class SetAside:
    """These rows are unusable: never learned from, asked about or labeled."""

    rows: Ints


class Role(StrEnum):
    """What a column is for."""

    FEATURE = "feature"
    TEXT = "text"
    PICTURE = "picture"
    ID = "id"
    LABELS = "labels"  # partly known, and learned from
    TRUTH = "truth"  # only scored against
    IGNORE = "ignore"


@dataclass(frozen=True)
class Settings:
    """How the learner runs. None leaves the choice to it."""

    published: bool = False
    n_groups: int | None = None
    max_iter: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Setup:
    """What is learned from, and how. The latest one in the list holds."""

    roles: dict[str, Role] = field(default_factory=dict)  # for every column
    encoders: dict[str, str] = field(default_factory=dict)  # column -> pretrained model
    kept: tuple[str, ...] | None = None  # the features to learn from; None for all
    settings: Settings = Settings()

    @property
    def truth(self) -> str | None:
        """The column that is only scored against."""
        return next((name for name, role in self.roles.items() if role == Role.TRUTH), None)


@dataclass(frozen=True, eq=False)
class Batch:
    """Several edits that are one undo step."""

    edits: tuple["Edit", ...]


Edit = Link | Unlink | Unsure | Confirm | Release | Name | Merge | Split | SetAside | Setup | Batch


def check_edit(edit: Edit, n_rows: int) -> None:
    """Raise a ValueError that names the fault, unless the edit fits a table of `n_rows`."""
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
                check_edit(part, n_rows)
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
