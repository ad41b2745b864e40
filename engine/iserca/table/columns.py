"""What is known about a column."""

from dataclasses import dataclass
from enum import StrEnum

from iserca.edits import LEARNED_FROM as LEARNED_FROM
from iserca.edits import Role


class Kind(StrEnum):
    """What a column's cells are."""

    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    DATE = "date"
    PICTURE = "picture"
    VECTOR = "vector"  # a list of numbers in each cell, such as an embedding
    NESTED = "nested"  # records, uneven lists or bytes: neither words nor numbers
    EMPTY = "empty"


MANY = 1_000  # numbers are counted as distinct values up to here

_NAMING = (Role.ID, Role.LABELS, Role.TRUTH, Role.IGNORE)
_ALLOWED = {
    Kind.NUMBER: (Role.FEATURE, *_NAMING),
    Kind.CATEGORY: (Role.FEATURE, Role.TEXT, *_NAMING),
    Kind.TEXT: (Role.TEXT, Role.FEATURE, *_NAMING),
    Kind.DATE: _NAMING,
    Kind.PICTURE: (Role.PICTURE, Role.ID, Role.IGNORE),
    Kind.VECTOR: (Role.FEATURE, Role.IGNORE),
    Kind.NESTED: (Role.TEXT, *_NAMING),
    Kind.EMPTY: (Role.LABELS, Role.IGNORE),
}


@dataclass(frozen=True)
class Column:
    """One column of a dataset."""

    name: str
    kind: Kind
    role: Role  # the guess; the user's choice is in a Setup
    missing: int  # cells that are empty, infinite, or not the number that they should be
    mean: float | None  # of the other cells, for numbers
    distinct: int  # values; for numbers, more than MANY is given as MANY + 1
    spread: float = 0.0  # the standard deviation, for numbers
    width: int = 1  # the numbers in each cell of a vector
    common_scale: bool = False  # one of a run of pixels or of an embedding's dimensions
    has_blanks: bool = False  # then blanks, and not NA or -1, mark the rows without a class

    @property
    def allowed_roles(self) -> tuple[Role, ...]:
        return _ALLOWED[self.kind]


def columns_with(roles: dict[str, Role], *wanted: Role) -> list[str]:
    """The names of the columns that have one of these roles."""
    return [name for name, role in roles.items() if role in wanted]


def id_column(roles: dict[str, Role]) -> str | None:
    """The column that names the rows: the id, or else the path of the picture."""
    return next(iter(columns_with(roles, Role.ID) + columns_with(roles, Role.PICTURE)), None)
