"""Chooses the yes-or-no question whose answer is expected to settle the most rows."""

from itertools import combinations

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.belief import Belief
from iserca.labeling.doubts import find_doubts
from iserca.labeling.evidence import Evidence, find
from iserca.labeling.kernels import softmax, squared_distances
from iserca.labeling.views import Views
from iserca.ledger import Ledger, ordered
from iserca.snapshot import Question

N_CANDIDATES, N_TARGETS = 80, 500  # samples of the rows to ask about, and of those that gain
OPEN = 0.2  # a row that fits no group is worth nearly as much as an even bet
TEMPER = 1.3  # an even bet also teaches the views most, which reach leaves out
SETTLING = 70  # answers after which finishing a row is worth double: the groups must come right
LARGE_MERGER = 3  # an answer that joins groups of this many linked rows is rechecked at once
MIN_DOUBT = 0.035  # below this, asking again would only annoy


def first_question(views: Views, ledger: Ledger) -> Question | None:
    """With no link yet: the most central rows of the starting clusters."""
    chances = views.seen(views.clusters, views.landmarks)
    cluster = chances.argmax(axis=1)
    order = np.lexsort((-chances.max(axis=1), cluster))
    rank = np.arange(len(order)) - np.searchsorted(cluster[order], cluster[order])
    rows = views.landmarks[order[np.argsort(rank, kind="stable")]]
    rows = rows[~ledger.is_aside(rows)]
    rows = rows[np.argsort(np.isin(rows, list(ledger.unsure)), kind="stable")]
    pairs = (pair for pair in combinations(rows.tolist(), 2) if ordered(*pair) not in ledger.unsure)
    return next((Question(row, other, recheck=False) for other, row in pairs), None)


def next_question(
    belief: Belief, evidence: Evidence, urgent: Ints, rng: np.random.Generator
) -> Question | None:
    """The best of: placing a new row, finishing a linked one, and rechecking an answer.

    The rows in `urgent` go before all others.
    """
    ledger, teachers, gathering = evidence.ledger, belief.teachers, belief.gathering
    doubts = find_doubts(belief, ledger)
    for a, b in doubts.links[doubts.joined >= LARGE_MERGER].tolist():
        if ordered(a, b) == list(ledger.pairs)[-1]:
            return Question(a, b, recheck=True)

    unsure = np.array(list(ledger.unsure), np.intp).reshape(-1, 2)
    unlinked = (evidence.chunklet_of(belief.rows) < 0) & ~ledger.is_aside(belief.rows)
    best = softmax(belief.scores)[:, :-1].max(axis=1)
    stakes = np.where(unlinked, 1 - best, 0)
    targets = _draw(stakes, unlinked, N_TARGETS, rng)
    floor = stakes.sum() / N_TARGETS if unlinked.sum() > N_TARGETS else 0
    stakes = np.maximum(stakes[targets], floor)

    askable = unlinked & ~np.isin(belief.rows, unsure)
    is_urgent = np.isin(belief.rows, urgent)
    bet = np.maximum(best * (1 - best), OPEN * (best < 0.5))
    pool = askable & is_urgent if (askable & is_urgent).any() else askable
    points = _draw(bet**3, pool, N_CANDIDATES, rng)

    doubtful = np.flatnonzero(doubts.chance > MIN_DOUBT)
    blocks = np.vstack([teachers.members, doubts.moved[doubtful]])
    of_points, of_blocks = belief.spread.reach(belief.weights, targets, stakes, points, blocks)
    of_blocks, of_doubts = np.split(of_blocks + 1e-6, [len(teachers.chunklets)])

    exemplars = _exemplars(belief, unsure)
    leaders = exemplars[gathering.founders]
    group, chance = _open_groups(belief, evidence, unsure)
    rows = np.concatenate([belief.rows[points], exemplars, doubts.links[doubtful, 0]])
    likeliest = belief.scores[points, :-1].argmax(axis=1)
    others = np.concatenate([leaders[likeliest], leaders[group], doubts.links[doubtful, 1]])
    wrong = np.minimum(doubts.chance[doubtful], 0.5)
    gains = np.concatenate(
        [
            (bet[points] + 1e-9) ** TEMPER * (of_points + 1e-6),
            (chance * (1 - chance)) ** TEMPER * of_blocks * (0.9 + len(ledger.pairs) / SETTLING),
            (wrong * (1 - wrong)) ** TEMPER * of_doubts,
        ]
    )
    recheck = np.arange(len(rows)) >= len(rows) - len(doubtful)
    pressing = np.isin(rows, urgent) & (gains > 0) & ~recheck
    pressing[len(points) : len(points) + len(chance)] &= (chance > 0.1) & (teachers.sizes == 1)
    choice = np.where(pressing, gains, 0).argmax() if pressing.any() else gains.argmax()
    if gains[choice] <= 0:
        return None
    return Question(int(rows[choice]), int(others[choice]), bool(recheck[choice]))


def _draw(odds: Floats, among: Mask, count: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their odds."""
    positions = np.flatnonzero(among)
    keys = np.log(odds[positions] + 1e-30) + rng.gumbel(size=len(positions))
    return positions[np.argsort(-keys)[:count]]


def _open_groups(belief: Belief, evidence: Evidence, unsure: Ints) -> tuple[Ints, Floats]:
    """For each block, the likeliest other group that no link rules out, and its chance."""
    gathering, chunklets = belief.gathering, belief.teachers.chunklets
    closed = gathering.denials > 0
    closed[gathering.founders, np.arange(len(gathering.founders))] = True
    scores = gathering.scores.copy()
    scores[:, :-1][closed] = -np.inf
    chances = np.clip(softmax(scores)[:, :-1], 1e-9, 1 - 1e-9)
    blocks = find(chunklets, evidence.chunklet_of(unsure))
    for a, b in blocks[(blocks >= 0).all(axis=1) & (evidence.chunklet_of(unsure) >= 0).all(axis=1)]:
        closed[a, gathering.founders == b] = closed[b, gathering.founders == a] = True
    chances[closed] = 0
    return chances.argmax(axis=1), chances.max(axis=1)


def _exemplars(belief: Belief, unsure: Ints) -> Ints:
    """The row that stands for each block: the most often matched, then the most central.

    Comparing with one row keeps a slip from passing on to later answers.
    """
    teachers = belief.teachers
    points = belief.spread.kernels[int(belief.weights.argmax())].points[belief.spread.teachers]
    centers = teachers.members @ points / teachers.sizes[:, None]
    gaps = squared_distances(points, centers)[np.arange(len(points)), teachers.block]
    matched = np.bincount(teachers.must.ravel(), minlength=len(points))
    puzzled = find(teachers.rows, unsure.ravel())
    puzzled = np.bincount(puzzled[puzzled >= 0], minlength=len(points))
    order = np.lexsort((gaps.round(4), 2 * puzzled - matched, teachers.block))
    firsts: Ints = order[np.cumsum(teachers.sizes) - teachers.sizes]
    return teachers.rows[firsts]
