"""The largest table that is opened, and how much of one is handled at a time."""

from iserca.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 500_000_000
BATCH_CELLS = 1_000_000  # about 20 MB as text, and 80 MB as Python objects
_FEWEST_ROWS = 256  # in a batch, or very wide tables would be cut into crumbs


def batch_rows(width: int) -> int:
    """How many rows of this many values make a batch."""
    return max(_FEWEST_ROWS, BATCH_CELLS // max(width, 1))


def check_size(n_rows: int, n_columns: int, n_cells: int = 0) -> None:
    """Refuse a table that has at least this many rows and columns, if that is too many."""
    for count, limit, what, remedy in (
        (n_columns, MAX_COLUMNS, "columns", "Keep fewer columns"),
        (n_rows, MAX_ROWS, "rows", "Open a sample, and label the rest with `iserca apply`"),
        (max(n_rows * n_columns, n_cells), MAX_CELLS, "cells", "Keep fewer rows or columns"),
    ):
        if count > limit:
            raise InputError(f"The data has more than {limit:,} {what}, the limit. {remedy}.")
