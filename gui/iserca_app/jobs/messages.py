"""What the window tells the workers of the open project, and what only they can say."""

from dataclasses import dataclass
from pathlib import Path

from iserca.arrays import Floats
from iserca.edits import Edit, Setup


@dataclass(frozen=True)
class Basis:
    """What a worker builds its features and its Labeler from."""

    project: Path
    n_rows: int  # grows when data is added
    setup: Setup


@dataclass(frozen=True)
class Sync:
    """Brings the live worker in step: keep its first `keep` edits, then apply `tail`."""

    basis: Basis | None  # None while it stays the same
    keep: int
    tail: tuple[Edit, ...]


@dataclass(frozen=True, eq=False)
class Ranking:
    names: tuple[str, ...]  # of all features, kept or not
    scores: Floats
    image_shape: tuple[int, ...] | None  # set when the features are one picture's pixels
