"""A list of edits with a cursor, and what those up to the cursor assert."""

from collections.abc import Sequence

from iserca.annotations.fold import Annotations
from iserca.edits import AddRows, Edit, Setup, parts


def shared_length(first: Sequence[Edit], second: Sequence[Edit]) -> int:
    """How many leading edits two lists have in common."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a is not b)
    return next(differing, min(len(first), len(second)))


def last_setup(edits: Sequence[Edit]) -> Setup:
    setups = [part for part in parts(*edits) if isinstance(part, Setup)]
    if not setups:
        raise ValueError("the first setup is missing")
    return setups[-1]


def rows_reached(edits: Sequence[Edit], n_first: int) -> int:
    """How many of the stored rows the edits know of."""
    return max([n_first, *(part.stop for part in parts(*edits) if isinstance(part, AddRows))])


class History:
    """`start` holds the first setup. It comes before the edits, and cannot be undone."""

    def __init__(self, start: Edit, edits: Sequence[Edit], cursor: int, n_first: int) -> None:
        self.start, self.n_first = start, n_first
        self.annotations = Annotations(0)
        self.move_to(edits, cursor)

    def move_to(self, edits: Sequence[Edit], cursor: int) -> None:
        """Have these edits, undone from `cursor` on. A bad one raises ValueError, to no effect."""
        wanted, annotations = [self.start, *edits[:cursor]], self.annotations
        keep = shared_length(annotations.edits, wanted)
        dropped = annotations.edits[keep:]
        # Most steps leave the rows and the setup alone, and need not look through the whole list.
        if any(isinstance(part, Setup | AddRows) for part in parts(*dropped, *wanted[keep:])):
            setup, n_rows = last_setup(wanted), rows_reached(wanted, self.n_first)
        else:
            setup, n_rows = self.setup, annotations.n_rows
        if n_rows != annotations.n_rows:
            annotations, keep, dropped = Annotations(n_rows, self.n_first), 0, []
        try:
            annotations.follow_edits(keep, wanted[keep:])
        except ValueError:
            annotations.follow_edits(keep, dropped)
            raise
        self.annotations, self.edits, self.cursor = annotations, list(edits), cursor
        self.setup: Setup = setup
