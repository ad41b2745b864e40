"""What a person can do to a project. Everything else is derived from a list of these."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from iserca.arrays import Floats, GroupId, Ints


class Source(StrEnum):
    """How an edit came to be."""

    ASKED = "asked"  # an answer to a suggested question
    DRAWN = "drawn"  # about rows that the person chose
    CHECK = "check"  # an answer about a random sample
    REVIEW = "review"  # made while reading a group or a queue
    IMPORT = "import"  # from a file. It never replaces what someone else decided


def current_author() -> str:
    """Who is working: ISERCA_AUTHOR, or else the login name."""
    return next(filter(None, map(os.environ.get, ("ISERCA_AUTHOR", "USER", "USERNAME"))), "me")


@dataclass(frozen=True)
class Stamp:
    """Who made an edit, when and how."""

    author: str = field(default_factory=current_author)
    time: float = field(default_factory=time.time)  # seconds since 1970; 0 if not known
    source: Source = Source.DRAWN


_ARRAY_FIELDS = ("rows", "first", "second", "seen", "like")


@dataclass(frozen=True, eq=False)
class _Stamped:
    stamp: Stamp = field(default_factory=Stamp, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        # A caller who reuses an array must not rewrite history.
        for name in vars(self).keys() & _ARRAY_FIELDS:
            if (given := getattr(self, name)) is not None:
                own = np.array(given)
                own.flags.writeable = False
                object.__setattr__(self, name, own)


@dataclass(frozen=True)
class Link(_Stamped):
    """Rows `a` and `b` are the same kind, or differ. Replaces an earlier link on that pair."""

    a: int
    b: int
    same: bool


@dataclass(frozen=True)
class Unlink(_Stamped):
    """Remove the link between two rows."""

    a: int
    b: int


@dataclass(frozen=True)
class Unsure(_Stamped):
    """The person could not tell. Nothing is learned, and the pair is not asked again."""

    a: int
    b: int


@dataclass(frozen=True, eq=False)
class AddGroup(_Stamped):
    """Declare a group, which may have no rows. Of one that exists, set `like` and `seen`.

    `like` is a point in X's columns that its rows should resemble, such as the encoded name.
    `seen` holds the rows that the person saw in it: they say which cluster is meant, and get no
    label by it. Any edit that gives an id which no group has yet declares a group with that id.
    """

    name: str | None = None
    like: Floats | None = None
    id: GroupId | None = None
    seen: Ints | None = None


@dataclass(frozen=True, eq=False)
class Confirm(_Stamped):
    """These rows are all one kind. They leave any group that they were confirmed in before.

    They join the `group`, or the one called `name`, or that of the row `joins`, or else a new one.
    """

    rows: Ints
    name: str | None = None
    joins: int | None = None
    group: GroupId | None = None


@dataclass(frozen=True, eq=False)
class Exclude(_Stamped):
    """These rows are not of the `group`, or of the one called `name`."""

    rows: Ints
    name: str | None = None
    group: GroupId | None = None


@dataclass(frozen=True, eq=False)
class Release(_Stamped):
    """These rows are no longer confirmed, excluded or set aside. Their pair links stay."""

    rows: Ints


@dataclass(frozen=True, eq=False)
class SetAside(_Stamped):
    """These rows are unusable: never learned from, asked about or labeled."""

    rows: Ints


@dataclass(frozen=True)
class Name(_Stamped):
    """Name the group of `row`, or clear its name. The row itself is not confirmed by this."""

    row: int
    name: str | None


@dataclass(frozen=True)
class Rename(_Stamped):
    """Different names mean different groups, so taking another group's name joins that group."""

    group: GroupId
    name: str | None


@dataclass(frozen=True)
class Describe(_Stamped):
    """Say in words what belongs in a group."""

    group: GroupId
    description: str


@dataclass(frozen=True)
class RemoveGroup(_Stamped):
    """End a group. Its rows are released."""

    group: GroupId


@dataclass(frozen=True, eq=False)
class Merge(_Stamped):
    """Two groups are one, with the id of the first, and its name if it has one.

    Each is given as rows that the person saw in it, its anchor first, and by its id if it has one.
    Retracts the different-links and exclusions between the two.
    """

    first: Ints
    second: Ints
    ids: tuple[GroupId | None, GroupId | None] = (None, None)


@dataclass(frozen=True, eq=False)
class Split(_Stamped):
    """`rows` leave the group of the row `stays`, as a confirmed group of their own.

    Retracts the same-links that cross the split.
    """

    rows: Ints
    stays: int
    ids: tuple[GroupId | None, GroupId | None] = (None, None)  # of the old group and the new


@dataclass(frozen=True)
class AddRows(_Stamped):
    """The stored rows from `start` up to `stop` join the project."""

    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class RemoveRows(_Stamped):
    """These rows leave the project: they are not shown, learned from or exported."""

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


LEARNED_FROM = (Role.FEATURE, Role.TEXT, Role.PICTURE)


@dataclass(frozen=True)
class Settings:
    """How the learner runs. None leaves the choice to it."""

    published: bool = False
    n_groups: int | None = None
    max_iter: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Setup(_Stamped):
    """What is learned from, and how. The latest one in the list holds."""

    roles: dict[str, Role] = field(default_factory=dict)  # for every column
    encoders: dict[str, str] = field(default_factory=dict)  # column -> pretrained model
    kept: tuple[str, ...] | None = None  # the features to learn from; None for all
    settings: Settings = Settings()

    def __post_init__(self) -> None:
        for name in ("roles", "encoders"):
            object.__setattr__(self, name, dict(getattr(self, name)))

    @property
    def truth(self) -> str | None:
        """The column that is only scored against."""
        return next((name for name, role in self.roles.items() if role == Role.TRUTH), None)

    @property
    def features(self) -> object:
        """Equal for two setups that give the same X."""
        learned = {name: role for name, role in self.roles.items() if role in LEARNED_FROM}
        return learned, self.encoders, self.kept


@dataclass(frozen=True, eq=False)
class Batch(_Stamped):
    """Several edits that are one undo step."""

    edits: tuple["Edit", ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "edits", tuple(self.edits))


PairEdit = Link | Unlink | Unsure
RowEdit = Confirm | Exclude | Release | SetAside | AddRows | RemoveRows
GroupEdit = AddGroup | Name | Rename | Describe | RemoveGroup | Merge | Split
Edit = PairEdit | RowEdit | GroupEdit | Setup | Batch


def parts(*edits: Edit) -> Iterator[Edit]:
    """The edits in order, with every batch taken apart."""
    for edit in edits:
        yield from parts(*edit.edits) if isinstance(edit, Batch) else (edit,)


def stamped(edit: Edit, stamp: Stamp) -> Edit:
    """The edit with this stamp, on all its parts but imported ones, which keep their author."""
    if isinstance(edit, Batch):
        return Batch(tuple(stamped(part, stamp) for part in edit.edits), stamp=stamp)
    return edit if edit.stamp.source == Source.IMPORT else replace(edit, stamp=stamp)
