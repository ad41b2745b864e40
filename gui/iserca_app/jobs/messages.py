"""What the window asks of the live worker, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from iserca.arrays import Floats, Ints
from iserca.edits import Edit, Setup
from iserca.metric.linear_map import LinearMap
from iserca.snapshot import Grouping, Question
from iserca.spaces import Space


@dataclass(frozen=True)
class Source:
    """What the worker's Labeler is built from."""

    project: Path
    n_rows: int  # grows when data is added
    setup: Setup


@dataclass(frozen=True)
class Sync:
    """Brings the worker in step: keep its first `keep` edits, then apply `tail`."""

    source: Source | None  # None while it stays the same
    keep: int
    tail: tuple[Edit, ...]


def shared_length(first: Sequence[Edit], second: Sequence[Edit]) -> int:
    """How many leading edits two lists have in common."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a is not b)
    return next(differing, min(len(first), len(second)))


@dataclass(frozen=True, eq=False)
class Layout:
    """A space's rows on the map."""

    space: Space
    points: Floats  # (rows, 2)
    note: str  # what the axes are, where that needs saying
    linear_map: LinearMap | None = None  # of the learned space
    iteration: int = 0
    settled: bool = True


@dataclass(frozen=True)
class Asked:
    question: Question | None  # None when nothing is left to ask
    gaps: dict[str, float]  # by column, how far the pair differs, in standard deviations


@dataclass(frozen=True)
class Grouped:
    grouping: Grouping
    traits: dict[int, str]  # by group key, what sets the group apart
    agreement: float | None  # adjusted Rand index with the truth, if there is one


@dataclass(frozen=True)
class Score:
    """Neighbor purity with one neighbor and with seven."""

    p1: float
    p7: float


@dataclass(frozen=True, eq=False)
class Purity:
    truth: str | None  # the column scored against; without one the figures are estimates
    spaces: dict[Space, Score]  # only the learned space has an estimate
    n_iterations: int
    iterations: tuple[Score, ...]  # from iteration 0; none without a truth
    rows: Ints  # the rows that were scored
    each: Floats  # their own p(7), in the space that is shown


Update = Layout | Asked | Grouped | Purity


@dataclass(frozen=True, eq=False)
class Ranking:
    names: tuple[str, ...]  # of all features, kept or not
    scores: Floats
    image_shape: tuple[int, ...] | None  # set when the features are one picture's pixels
