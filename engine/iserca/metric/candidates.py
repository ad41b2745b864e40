"""The metrics that the default extractor chooses among: RCA under different assumptions.

A metric `M`, shape (p, p), gives the squared distance `(a - b) @ M @ (a - b)` in a frame. Each is
scaled to a total variance of 1, so that they can be averaged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from iserca.arrays import Floats, Ints, Mask
from iserca.metric.chunklets import Chunklets
from iserca.metric.frame import Frame
from iserca.metric.rca import within_scatter

# A shrinkage of s gives the prior the weight of s links an axis. Light shrinkage finds a grouping
# that cuts across the clusters; heavy shrinkage is steadier where it follows them.
LIGHT, MEDIUM, HEAVY = 0.03, 0.3, 3.0
NEIGHBOR_SHARE = 0.6  # of the prior: neighbors mostly share a group, so they show its shape
SHARPNESS = 2  # a direction counts as this power of the share of its variance that groups explain
COLUMN_PRIOR = 3  # links' worth of belief that a column tells nothing
MAX_ADDED = 8  # more informative columns than this make a leading axis anyway
SIGNIFICANCE = 2  # log likelihood ratio needed, on top of a Bonferroni correction
N_CENTERS, N_NEIGHBORS = 600, 5  # enough differences to estimate a scatter on the leading axes
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Scatters:
    """Summed scatter of linked rows, each (p, p): within their groups, and about the origin."""

    within: Floats
    total: Floats
    count: int


def link_scatters(points: Floats, chunklets: Chunklets, used: Mask) -> tuple[Scatters, Scatters]:
    """What the `used` linked rows show by must-links alone, and if there are just two groups.

    Two groups lie on opposite sides of the mean. The *sum* of a cannot-link's rows then varies as
    the difference of a must-link's does, which doubles the evidence.
    """
    ids = np.unique(chunklets.ids[used], return_inverse=True)[1]
    linked = points[used]
    within, freedom = within_scatter(linked, ids)
    must = Scatters(within * freedom, linked.T * (1 - 1 / np.bincount(ids)[ids]) @ linked, freedom)
    a, b = points[chunklets.cannot[used[chunklets.cannot].all(axis=1)].T]
    within, total = (a + b).T @ (a + b) / 2, (a.T @ a + b.T @ b) / 2
    return must, Scatters(must.within + within, must.total + total, freedom + len(a))


class Candidates:
    """Builds the metrics in one frame."""

    def __init__(self, frame: Frame, neighbors: Ints) -> None:
        self._basis, self._variances = frame.basis, frame.variances
        self._total = np.diag(frame.variances)
        identity = np.eye(len(frame.variances))
        neighbors = neighbors[:N_CENTERS, :N_NEIGHBORS]
        gaps = frame.points[: len(neighbors), None] - frame.points[neighbors]
        gaps = gaps.reshape(-1, len(identity))
        local = gaps.T @ gaps + TINY * identity
        local /= np.trace(local) / len(local)
        self._prior = NEIGHBOR_SHARE * local + (1 - NEIGHBOR_SHARE) * identity
        # How many directions neighbors really differ in.
        self.dimension = float(np.trace(local) ** 2 / (local**2).sum())
        # Three metrics that need no links: the frame's own, the standardized columns', and one
        # that makes neighborhoods round.
        self.plain = self._unit(identity)
        spreads = np.maximum(frame.basis**2 @ frame.variances, TINY)
        self.standard = self._unit(frame.basis.T / spreads @ frame.basis)
        self.local = self._unit(np.linalg.inv(0.95 * local + 0.05 * identity))

    def from_links(self, must: Scatters, both: Scatters) -> Floats:
        """All candidates, shape (c, p, p). The first is `scale_free`."""
        return np.array(
            [
                self.scale_free(must.within / max(must.count, 1), must.count),
                *(self._from(one, how) for one in (must, both) for how in (LIGHT, MEDIUM)),
                self.discriminant(must.within / max(must.count, 1), must.count, HEAVY),
                self._by_column(must),
                self._by_column(both),
                self.local,
                self.plain,
            ]
        )

    def discriminant(
        self, within: Floats, count: int, shrinkage: float, total: Floats | None = None
    ) -> Floats:
        """RCA's metric for a shrunk scatter, with each direction weighed by what it separates.

        Plain whitening inflates the directions that separate nothing.
        """
        size = np.trace(within) / len(within)
        if size < TINY:
            return self.plain
        intensity = shrinkage / (shrinkage + count / len(within))
        total = self._total if total is None else (1 - intensity) * total + intensity * self._total
        return self._separating(total, (1 - intensity) * within + intensity * size * self._prior)

    def scale_free(self, within: Floats, count: int) -> Floats:
        """The same, shrunk toward the total scatter.

        The other prior takes a direction of little variance for noise. This one finds groups that
        lie along one, as thin parallel clouds do.
        """
        intensity = LIGHT / (LIGHT + count / len(within))
        return self._separating(self._total, (1 - intensity) * within + intensity * self._total)

    def _separating(self, total: Floats, within: Floats) -> Floats:
        ratios, axes = eigh(total, within)
        return self._unit(axes * (1 - 1 / np.maximum(ratios, 1)) ** SHARPNESS @ axes.T)

    def _from(self, scatters: Scatters, shrinkage: float) -> Floats:
        # Against the linked rows' own scatter, the luck of which rows were linked cancels.
        count = max(scatters.count, 1)
        return self.discriminant(scatters.within / count, count, shrinkage, scatters.total / count)

    def _by_column(self, scatters: Scatters) -> Floats:
        """One weight a column, which takes far fewer links to learn than a full matrix."""
        within, total = (
            np.einsum("ij,ij->i", self._basis @ (one + COLUMN_PRIOR * self._total), self._basis)
            for one in (scatters.within, scatters.total)
        )
        alive = total > TINY * total.max()
        explained = np.maximum(1 - within[alive] / total[alive], 0)
        axes = self._basis[alive]
        return self._unit(axes.T * (explained**SHARPNESS / within[alive]) @ axes)

    def _unit(self, metric: Floats) -> Floats:
        """A metric that found no direction falls back on the unlearned one."""
        size = metric.diagonal() @ self._variances
        unit: Floats = metric / size if size > TINY else np.eye(len(metric)) / self._variances.sum()
        return unit


def informative_columns(frame: Frame, chunklets: Chunklets) -> Ints:
    """Columns that the must-links agree on beyond chance, but which the basis mostly lacks.

    Among hundreds of noise columns, a lone one that matters is in no leading axis.
    """
    linked = frame.scaled(chunklets.rows)
    a, b = linked[chunklets.must.T]
    correlation = 2 * (a * b).sum(axis=0) / np.maximum((a * a + b * b).sum(axis=0), TINY)
    log_ratio = -len(a) / 2 * np.log(1 - np.clip(correlation, 0, 0.999) ** 2)
    spread = (linked**2).mean(axis=0)
    lacking = frame.basis**2 @ frame.variances < 0.8 * spread
    columns = np.flatnonzero(lacking & (log_ratio > np.log(len(log_ratio)) + SIGNIFICANCE))
    return columns if len(columns) <= MAX_ADDED else columns[:0]
