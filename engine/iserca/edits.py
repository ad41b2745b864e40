"""What a person can do to a project. Everything else is derived from a list of these."""

from dataclasses import dataclass, field
from enum import StrEnum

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


@dataclass(frozen=True, eq=False)
class Batch:
    """Several edits that are one undo step."""

    edits: tuple["Edit", ...]


Edit = Link | Unlink | Unsure | Confirm | Release | Name | Merge | Split | SetAside | Setup | Batch
