"""Finds the rows that the landmarks do not speak for: added ones, and rare kinds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.evidence import Evidence
from iserca.labeling.familiarity import Familiarity, familiarity
from iserca.labeling.views import Views

N_KNOWN = 2000
N_SEARCHED = 50_000  # rows searched for rare kinds: a few of any that is 1 row in 10,000
N_REMOTE = 100  # of them may be asked about, beside the landmarks
N_URGENT = 200
CHUNK = 2**14


@dataclass(frozen=True, eq=False)
class Strangers:
    views: Views
    first_new_row: int  # the number of rows, if none were added
    seed: int

    @cached_property
    def familiarity(self) -> Familiarity:
        """Of the rows that were there first."""
        rng = np.random.default_rng([self.seed, 14])
        known = self.views.landmarks
        if self.first_new_row < len(self.views.X):
            known = np.sort(rng.choice(self.first_new_row, min(self.first_new_row, N_KNOWN), False))
        return familiarity(self.views.X[known], self.views.gain, rng)

    def familiarity_with(self, rows: Ints) -> Familiarity:
        """Where `rows`, which have been linked since, are known too."""
        usual = self.familiarity
        linked = usual.place(self.views.X[rows[:: len(rows) // N_KNOWN + 1]])[0]
        return replace(usual, known=np.vstack([usual.known, linked]))

    @cached_property
    def remote(self) -> Ints:
        """Rows that lie far from every landmark."""
        X = self.views.X
        if len(self.views.landmarks) == len(X):
            return np.empty(0, np.intp)
        rng = np.random.default_rng([self.seed, 15])
        count = min(len(X), N_SEARCHED, N_SEARCHED * 100 // X.shape[1] + 1)
        rows = np.sort(rng.choice(len(X), count, replace=False))
        gaps = self._gaps(rows)
        return rows[np.argsort(-gaps)[: min(N_REMOTE, (gaps > self.familiarity.limit).sum())]]

    def unfamiliar(self, evidence: Evidence) -> tuple[Ints, Floats]:
        """Added rows that are unlike any group, and how far off they lie."""
        return self._still_strange(*self._strange, evidence)

    def to_ask(self, evidence: Evidence) -> Ints:
        """Some of the unfamiliar rows, and those of them that have been asked about."""
        rows, gaps = self._strange
        step = len(rows) // N_KNOWN + 1
        waiting = self._still_strange(rows[::step], gaps[::step], evidence)[0]
        asked = np.intersect1d(rows[::step], evidence.rows)
        return np.append(waiting[:: len(waiting) // N_URGENT + 1], asked[:N_URGENT])

    @cached_property
    def _strange(self) -> tuple[Ints, Floats]:
        rows = np.arange(self.first_new_row, len(self.views.X))
        if not len(rows):
            return rows, np.empty(0)
        gaps = self._gaps(rows)
        return rows[gaps > self.familiarity.limit], gaps[gaps > self.familiarity.limit]

    def _still_strange(self, rows: Ints, gaps: Floats, evidence: Evidence) -> tuple[Ints, Floats]:
        """A stranger is known once it, or a row closer to it than the old ones, is linked."""
        free = (evidence.chunklet_of(rows) < 0) & ~evidence.ledger.is_aside(rows)
        met = evidence.rows[evidence.rows >= self.first_new_row]
        if len(met) and len(rows):
            free &= self._gaps(rows, self.views.X[met[:: len(met) // N_KNOWN + 1]]) >= gaps
        return rows[free], gaps[free]

    def _gaps(self, rows: Ints, to: Floats | None = None) -> Floats:
        chunks = np.split(rows, range(CHUNK, len(rows), CHUNK))
        return np.concatenate([self.familiarity.gaps(self.views.X[chunk], to) for chunk in chunks])
