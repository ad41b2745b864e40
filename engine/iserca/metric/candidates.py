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
MAX_TELLING = 8  # where more columns than this tell, they make a leading axis anyway
LUCK = 2  # in log odds, beyond what the luckiest of the columns would reach
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Evidence:
    """Summed scatter of linked rows, each (p, p): within their groups, and about the origin."""

    within: Floats
    total: Floats
    count: int


def gather_evidence(points: Floats, chunklets: Chunklets, used: Mask) -> tuple[Evidence, Evidence]:
    """What the `used` linked rows show by must-links alone, and if there are just two groups.

    Two groups lie on opposite sides of the mean. The *sum* of a cannot-link's rows then varies as
    the difference of a must-link's does, which doubles the evidence.
    """
    ids = np.unique(chunklets.ids[used], return_inverse=True)[1]
    linked = points[used]
    within, freedom = within_scatter(linked, ids)
    must = Evidence(within * freedom, linked.T * (1 - 1 / np.bincount(ids)[ids]) @ linked, freedom)
    a, b = points[chunklets.cannot[used[chunklets.cannot].all(axis=1)].T]
    within, total = (a + b).T @ (a + b) / 2, (a.T @ a + b.T @ b) / 2
    return must, Evidence(must.within + within, must.total + total, freedom + len(a))


class Candidates:
    """Builds the metrics in one frame."""

    def __init__(self, frame: Frame, neighbors: Ints) -> None:
        self._basis, self._variances = frame.basis, frame.variances
        self._total = np.diag(frame.variances)
        identity = np.eye(len(frame.variances))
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

    def from_links(self, must: Evidence, both: Evidence) -> Floats:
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
        doubt = shrinkage / (shrinkage + count / len(within))
        total = self._total if total is None else (1 - doubt) * total + doubt * self._total
        return self._separating(total, (1 - doubt) * within + doubt * size * self._prior)

    def scale_free(self, within: Floats, count: int) -> Floats:
        """The same, shrunk toward the total scatter.

        The other prior takes a direction of little variance for noise. This one finds groups that
        lie along one, as thin parallel clouds do.
        """
        doubt = LIGHT / (LIGHT + count / len(within))
        return self._separating(self._total, (1 - doubt) * within + doubt * self._total)

    def _separating(self, total: Floats, within: Floats) -> Floats:
        ratios, axes = eigh(total, within)
        return self._unit(axes * (1 - 1 / np.maximum(ratios, 1)) ** SHARPNESS @ axes.T)

    def _from(self, evidence: Evidence, shrinkage: float) -> Floats:
        # Against the linked rows' own scatter, the luck of which rows were linked cancels.
        count = max(evidence.count, 1)
        return self.discriminant(evidence.within / count, count, shrinkage, evidence.total / count)

    def _by_column(self, evidence: Evidence) -> Floats:
        """One weight a column, which takes far fewer links to learn than a full matrix."""
        within, total = (
            np.einsum("ij,ij->i", self._basis @ (one + COLUMN_PRIOR * self._total), self._basis)
            for one in (evidence.within, evidence.total)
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


def telling_columns(frame: Frame, chunklets: Chunklets) -> Ints:
    """Columns that the must-links agree on beyond all luck, but which the basis mostly lacks.

    Among hundreds of noise columns, a lone one that matters is in no leading axis.
    """
    linked = frame.scaled(chunklets.rows)
    a, b = linked[chunklets.must.T]
    correlation = 2 * (a * b).sum(axis=0) / np.maximum((a * a + b * b).sum(axis=0), TINY)
    surprise = -len(a) / 2 * np.log(1 - np.clip(correlation, 0, 0.999) ** 2)
    spread = (linked**2).mean(axis=0)
    lacking = frame.basis**2 @ frame.variances < 0.8 * spread
    best = np.argsort(-surprise * lacking)[:MAX_TELLING]
    telling: Ints = best[lacking[best] & (surprise[best] > np.log(len(surprise)) + LUCK)]
    return telling
