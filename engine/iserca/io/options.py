"""What a person can tell the readers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from iserca.edits import Role

DECIMAL_MARKS = ("point", "comma")
SUBFOLDER_MEANINGS = ("labels", "truth", "ignore")
# In the order of preference: the comma is also a decimal mark, and is common in texts.
SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "pipe": "|",
    "comma": ",",
    "space": " ",
    "none": "\x1f",
}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader, which raises AmbiguousError if it cannot tell."""

    sheet: str | None = None  # of a workbook; or the array or file to read from an archive
    truth: str | None = None  # the column to score against
    labels: str | None = None  # the partly filled column to learn from
    header: bool | None = None  # whether the first row names the columns
    decimal: str | None = None  # one of DECIMAL_MARKS, for numbers such as 1,234
    subfolders: str | None = None  # one of SUBFOLDER_MEANINGS
    separator: str | None = None  # one of SEPARATORS
    quotes: bool | None = None  # whether quotation marks enclose cells, or are part of them
    encoding: str | None = None
    header_row: int | None = None  # these three count from 1, as a spreadsheet shows the file
    first_row: int | None = None
    last_row: int | None = None
    roles: tuple[tuple[str, Role], ...] = ()  # of the columns with these names or positions

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a command's arguments, or from what a project has stored."""
        roles = tuple((name, Role(role)) for name, role in given.get("roles") or ())
        return cls(**{**given, "roles": roles})
