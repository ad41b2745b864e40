"""What the model believes about the linked rows and the landmarks, given the evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.evidence import Evidence, find
from iserca.labeling.gather import POPULARITY, Gatherer, Gathering
from iserca.labeling.kernels import softmax
from iserca.labeling.spread import Spread
from iserca.labeling.teachers import Teachers, choose_teachers
from iserca.labeling.views import Views

# Many groups show as many a no, whatever the model made of those answers. So the odds of a new
# group, against a group of one row, are NOVELTY * (no / yes) ** NOVELTY_POWER.
NOVELTY, NOVELTY_POWER = 2.0, 1.5
SKETCHED_NOVELTY = -4.0  # the score where drawn links have settled the clusters already
# Learned views have seen the rows that they are tested on, which flatters them.
FLATTERY = 25  # with this many rows, their log odds are twice what they should be
SKETCHED_TRUST = 0.5  # drawn links test the groups' borders even less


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
    trust: float  # how much of its log odds a prediction deserves

    @cached_property
    def scores(self) -> Floats:
        """Each point's scores (n, k + 1), by the other rows' labels alone."""
        scores = self.spread.scores(self.weights, self.groups)
        scores[self.spread.teachers] = self.spread.support(self.weights) @ self.groups
        return np.column_stack([scores, np.full(len(scores), self.novelty, np.float32)])

    def hints(self) -> Floats:
        """The teachers' chances (m, k) by links alone: learning from guesses entrenches them."""
        scores = self.gathering.scores.copy()
        scores[:, :-1] = POPULARITY * np.log(self.teachers.draws[self.gathering.founders])
        return replace(self.gathering, scores=scores).chances()[self.teachers.block, :-1]


def believe(views: Views, evidence: Evidence, others: Ints, n_groups: int | None) -> Belief:
    """Weigh the views and gather the groups. `others` are further rows to have chances for."""
    teachers = choose_teachers(evidence)
    others = np.setdiff1d(np.append(teachers.rows, others), views.landmarks)
    rows = np.append(views.landmarks, others)
    order = np.argsort(rows)
    spread = Spread(views.kernels(others), order[find(rows[order], teachers.rows)])

    yes = len(evidence.must) + evidence.ledger.n_recognized
    # Among rows placed on sight, one that founds a set is a no.
    no = len(evidence.cannot) + min(len(evidence.set_chunklet), evidence.ledger.n_recognized)
    novelty = float(np.log(NOVELTY) + NOVELTY_POWER * np.log((no + 2) / (yes + 1)))
    damping = np.sqrt(teachers.sizes)[:, None]  # a chunklet's rows are not independent
    confirmed = evidence.confirmed[teachers.chunklets]
    gatherer = Gatherer(
        teachers.draws, _apart(evidence, teachers), confirmed, novelty, None, n_groups
    )
    if views.sketch is not None:
        each = np.log(views.seen(views.sketch, teachers.rows) + 0.01)
        leaning = softmax(teachers.members @ each / damping)
        gatherer = replace(gatherer, leaning=leaning, novelty=SKETCHED_NOVELTY)

    def gathered(weights: Floats) -> tuple[Gathering, Floats]:
        support = teachers.members @ spread.support(weights) @ teachers.members.T
        np.fill_diagonal(support, 0)
        gathering = gatherer.gather(support / damping)
        return gathering, gathering.chances()[teachers.block, :-1]

    gathering, groups = gathered(spread.even_weights)
    founds = gathering.founded[teachers.block] >= 0
    possible = np.where(founds[:, None], groups > 0.5, gathering.denials[teachers.block] == 0)
    weights = spread.fit_weights(groups, possible, ~founds | (teachers.sizes > 1)[teachers.block])
    gathering, groups = gathered(weights)
    novelty -= POPULARITY * float(np.log(teachers.draws[gathering.founders].mean()))
    learned = np.array([view in views.learned for view in views.all]) @ weights / weights.sum()
    trust = SKETCHED_TRUST if views.sketch else 1 / (1 + learned * FLATTERY / len(teachers.rows))
    return Belief(rows, teachers, spread, weights, gathering, groups, novelty, float(trust))


def _apart(evidence: Evidence, teachers: Teachers) -> Floats:
    """The different-links between blocks. Two names count as two, so they are never doubted."""
    ends = find(teachers.chunklets, evidence.chunklet[evidence.cannot])
    apart = np.zeros((len(teachers.chunklets),) * 2)
    np.add.at(apart, tuple(ends[(ends >= 0).all(axis=1)].T), 1)
    named = evidence.named[teachers.chunklets]
    apart += apart.T + 2 * np.outer(named, named)
    np.fill_diagonal(apart, 0)
    return apart
