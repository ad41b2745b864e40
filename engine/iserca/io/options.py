"""What a person can tell the readers."""

from dataclasses import dataclass

DECIMAL_MARKS = ("point", "comma")
SUBFOLDER_MEANINGS = ("labels", "truth", "ignore")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader, which raises AmbiguousError if it cannot tell."""

    sheet: str | None = None  # of a workbook; or the array to read from a MAT or NPZ file
    truth: str | None = None  # the column to score against
    labels: str | None = None  # the partly filled column to learn from
    header: bool | None = None  # whether the first row names the columns
    decimal: str | None = None  # one of DECIMAL_MARKS, for numbers such as 1,234
    subfolders: str | None = None  # one of SUBFOLDER_MEANINGS
