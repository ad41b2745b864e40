"""What the model believes about the linked rows and the landmarks, given the evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.evidence import Evidence, find
from iserca.labeling.gather import POPULARITY, Gathering, gather
from iserca.labeling.kernels import softmax
from iserca.labeling.spread import Spread
from iserca.labeling.views import Views

MAX_TEACHERS = 500  # linked rows that labels spread from; the cost grows with their cube
NOVELTY = 2.0  # times the ratio of no to yes: the odds of a new group against a group of one row


@dataclass(frozen=True, eq=False)
class Teachers:
    """The linked rows that are learned from, in blocks: one for each of their chunklets."""

    rows: Ints  # (m,) ascending
    block: Ints  # (m,)
    chunklets: Ints  # (c,) the chunklet of each block
    must: Ints  # links between teachers, as positions in `rows`
    cannot: Ints
    ties: Ints

    @cached_property
    def members(self) -> Floats:
        """Whether each teacher is in each block, shape (c, m)."""
        members: Floats = (self.block == np.arange(len(self.chunklets))[:, None]).astype(float)
        return members

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.block)


@dataclass(frozen=True, eq=False)
class Belief:
    """The groups, and the chance of each for every point. The last chance is of a new group."""

    rows: Ints  # (n,) the points: landmarks, then other rows
    teachers: Teachers
    spread: Spread
    weights: Floats  # of the views
    gathering: Gathering
    groups: Floats  # (m, k) the teachers' chances
    novelty: float  # a point's score for a new group

    @cached_property
    def unforced(self) -> Floats:
        """Each point's chances (n, k + 1) by the other rows' labels alone."""
        scores = self.spread.scores(self.weights, self.groups)
        scores[self.spread.teachers] = self.spread.support(self.weights) @ self.groups
        return softmax(np.column_stack([scores, np.full(len(scores), self.novelty)]))

    def hints(self) -> Floats:
        """The teachers' chances (m, k) by links alone: learning from guesses entrenches them."""
        sizes = self.teachers.sizes[self.gathering.founders]
        scores = self.gathering.scores.copy()
        scores[:, :-1] = POPULARITY * np.log(sizes)
        return self.gathering.chances(scores)[self.teachers.block, :-1]


def believe(views: Views, evidence: Evidence, others: Ints, n_groups: int | None) -> Belief:
    """Weigh the views and gather the groups. `others` are further rows to have chances for."""
    teachers = _teachers(evidence)
    others = np.setdiff1d(np.append(teachers.rows, others), views.landmarks)
    rows = np.append(views.landmarks, others)
    order = np.argsort(rows)
    spread = Spread(views.kernels(others), order[find(rows[order], teachers.rows)])

    block = np.full(evidence.n_chunklets, -1)
    block[teachers.chunklets] = np.arange(len(teachers.chunklets))
    ends = block[evidence.chunklet[evidence.cannot]]
    apart = np.zeros((len(teachers.chunklets),) * 2)
    np.add.at(apart, tuple(ends[(ends >= 0).all(axis=1)].T), 1)
    named = evidence.named[teachers.chunklets]
    apart += apart.T + 2 * np.outer(named, named)
    np.fill_diagonal(apart, 0)
    # Many groups show as many a no, whatever the model made of those answers.
    novelty = float(np.log(NOVELTY * (len(evidence.cannot) + 2) / (len(evidence.must) + 1)))

    leaning = None
    if views.sketch is not None:
        each = views.sketch_at(others)[spread.teachers]
        leaning = softmax(teachers.members @ np.log(each + 0.01) / np.sqrt(teachers.sizes)[:, None])

    def gathered(weights: Floats) -> tuple[Gathering, Floats]:
        support = teachers.members @ spread.support(weights) @ teachers.members.T
        np.fill_diagonal(support, 0)
        support /= np.sqrt(teachers.sizes)[:, None]  # a chunklet's rows are not independent
        gathering = gather(support, teachers.sizes, apart, named, novelty, n_groups, leaning)
        return gathering, gathering.chances()[teachers.block, :-1]

    gathering, groups = gathered(spread.even_weights)
    founded = gathering.is_founder[teachers.block]
    possible = np.where(founded[:, None], groups > 0.5, gathering.denials[teachers.block] == 0)
    weights = spread.fit_weights(groups, possible, ~founded | (teachers.sizes > 1)[teachers.block])
    gathering, groups = gathered(weights)
    usual_size = teachers.sizes[gathering.founders].mean()
    novelty -= POPULARITY * float(np.log(usual_size))
    return Belief(rows, teachers, spread, weights, gathering, groups, novelty)


def _teachers(evidence: Evidence) -> Teachers:
    """All linked rows or, if they are too many, some of each chunklet and the newest."""
    chosen = np.arange(len(evidence.rows))
    if len(chosen) > MAX_TEACHERS:
        since = evidence.ledger.since[evidence.rows]
        sizes = np.bincount(evidence.chunklet)
        degree = np.bincount(evidence.must.ravel(), minlength=len(chosen))
        scattered = evidence.rows * 0.618034 % 1  # no part of a sorted file is favored
        order = np.lexsort((scattered, -since, -degree, evidence.chunklet))
        rank = np.empty_like(chosen)
        rank[order] = chosen - (np.cumsum(sizes) - sizes)[evidence.chunklet[order]]
        turn = (rank // 2 + 1) / np.sqrt(sizes[evidence.chunklet])
        turn[(rank == 0) & evidence.named[evidence.chunklet]] = 0
        turn[np.vstack([evidence.must[-10:], evidence.cannot[-10:]])] = 0
        chosen = np.sort(np.lexsort((-evidence.chunklet, turn))[:MAX_TEACHERS])
    chunklets, block = np.unique(evidence.chunklet[chosen], return_inverse=True)

    def among(links: Ints) -> Ints:
        positions = find(chosen, links)
        return positions[(positions >= 0).all(axis=1)]

    links = (among(links) for links in (evidence.must, evidence.cannot, evidence.ties))
    return Teachers(evidence.rows[chosen], block, chunklets, *links)
