"""The parts in which a result reaches a session, and the latest of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from iserca.arrays import Floats, Ints
from iserca.metric.linear_map import LinearMap
from iserca.snapshot import Grouping, Question, RowQuestion
from iserca.spaces import Space


@dataclass(frozen=True)
class Axis:
    """A column on the map. A coordinate stands for the value `origin + unit * coordinate`."""

    name: str
    origin: float
    unit: float


@dataclass(frozen=True, eq=False)
class Layout:
    """A space's rows on the map."""

    space: Space
    points: Floats  # (rows, 2)
    note: str  # what the axes are, where that needs saying
    linear_map: LinearMap | None = None  # whose two leading axes these are, if any
    iteration: int = 0
    settled: bool = True
    axes: tuple[Axis, ...] = ()  # across and up, in the original space
    columns: Sequence[str] = ()  # that could be shown instead


@dataclass(frozen=True)
class Asked:
    question: Question | None  # None when nothing is left to ask
    gaps: dict[str, float]  # by column, how far the pair differs, in standard deviations


@dataclass(frozen=True)
class Grouped:
    grouping: Grouping
    row_question: RowQuestion | None = None
    keywords: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # by group key
    agreement: float | None = None  # adjusted Rand index with the truth, if there is one
    n_moved: int = 0  # rows in another group than in the result before; the session counts them
    by_newer_learner: bool = False  # the result before is the stored one, of another version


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


@dataclass(frozen=True)
class Result:
    """Right after an edit, each part is that of the edits before, until its update arrives."""

    layouts: Mapping[Space, Layout] = field(default_factory=dict)
    asked: Asked | None = None
    grouped: Grouped | None = None
    purity: Purity | None = None

    @property
    def points(self) -> Floats | None:
        """The rows on the map that best shows which groups adjoin."""
        layout = self.layouts.get(Space.NEIGHBORS) or self.layouts.get(Space.ISERCA)
        return layout.points if layout else None

    @property
    def keywords(self) -> Mapping[int, tuple[str, ...]]:
        """What sets each group apart, by its key."""
        return self.grouped.keywords if self.grouped else {}
