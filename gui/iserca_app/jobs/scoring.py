"""Scores spaces and labels against the truth column, which is kept here and nowhere else."""

from collections.abc import Sequence

import numpy as np

from iserca.annotations.fold import REMOVED
from iserca.arrays import Floats, Ints
from iserca.evaluation.agreement import adjusted_rand
from iserca.labeling.labeler import Labeler
from iserca.metric import baselines
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.projection.layout import survey
from iserca.session.result import Purity, Score
from iserca.spaces import Space

_MOST_SCORED = 4000  # rows; the panel says so when this is a sample
_NEIGHBORS = 7


class PurityScorer:
    def __init__(self, labeler: Labeler, truth: str | None, classes: Ints | None) -> None:
        """`classes` holds -1 where the truth is missing; those rows are left out."""
        self._labeler, self._truth = labeler, truth
        self._all_classes = np.full(labeler.annotations.n_rows, -1) if classes is None else classes
        self._rows: Ints = np.empty(0, np.intp)
        self._classes: Ints = self._rows
        self._unlearned: dict[Space, Floats] = {}

    def agreement(self, labels: Ints) -> float | None:
        return adjusted_rand(self._classes, labels[self._rows]) if self._choose_rows() else None

    def purity(self, maps: Sequence[LinearMap], shown: Sequence[Space]) -> Purity:
        """`maps` holds the learned space after each iteration."""
        if not self._choose_rows():
            return self._estimate(len(maps) - 1)
        sample = self._labeler.sample
        X = sample.X[self._rows]
        if not self._unlearned:
            self._unlearned = {Space.PCA: self._hits(baselines.principal(sample).apply(X))}
        if Space.ORIGINAL in shown and Space.ORIGINAL not in self._unlearned:
            self._unlearned[Space.ORIGINAL] = self._hits((X - sample.mean) * sample.gain)
        iterations = [self._hits(each.apply(X)) for each in maps]
        rca = self._hits(baselines.plain_rca(sample, self._labeler.links()).apply(X))
        hits = self._unlearned | {Space.RCA: rca, Space.ISERCA: iterations[-1]}
        spaces = {space: _score(each) for space, each in hits.items()}
        by_iteration = tuple(map(_score, iterations))
        return Purity(
            self._truth,
            spaces,
            len(maps) - 1,
            by_iteration,
            self._rows,
            hits[shown[0]].mean(axis=1),
        )

    def _choose_rows(self) -> bool:
        """Among those of the project that have a class. Tells whether there are enough to score."""
        is_present = self._labeler.annotations.group_of != REMOVED
        known = np.flatnonzero((self._all_classes >= 0) & is_present)
        rows = known[survey(len(known), _MOST_SCORED)]
        if not np.array_equal(rows, self._rows):
            self._rows, self._classes, self._unlearned = rows, self._all_classes[rows], {}
        return len(rows) > 1

    def _hits(self, space: Floats) -> Floats:
        """Whether each of a row's nearest neighbors has its class, nearest first."""
        neighbors = nearest(space, np.arange(len(space)), _NEIGHBORS)
        hits: Floats = (self._classes[neighbors] == self._classes[:, None]).astype(np.float32)
        return hits

    def _estimate(self, n_iterations: int) -> Purity:
        labeler = self._labeler
        n_neighbors = min(_NEIGHBORS, len(labeler.sample.X) - 1)
        rows, each = labeler.row_purity(n_neighbors)
        spaces = {}
        if len(labeler.links().cannot):  # before that, the model could only agree with itself
            spaces[Space.ISERCA] = Score(labeler.estimated_purity(1), float(each.mean()))
        return Purity(None, spaces, n_iterations, (), rows, each)


def _score(hits: Floats) -> Score:
    return Score(float(hits[:, 0].mean()), float(hits.mean()))
