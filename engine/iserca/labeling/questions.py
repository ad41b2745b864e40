"""Chooses the row to name, or the pair to judge, that is expected to settle the most rows."""

from itertools import combinations

import numpy as np

from iserca.annotations.answers import Pair, ordered
from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.labeling.doubts import last_merger, slip_chances
from iserca.labeling.geometry import SMOOTH
from iserca.labeling.kernels import squared_distances, take
from iserca.labeling.model import Model
from iserca.snapshot import Question

N_POOL, N_CANDIDATES = 800, 600  # samples of the rows that gain, and of those to ask about
HERDING = 4.5  # how fast a name's reach falls with squared distance
TEMPER = 1.3  # an even bet also teaches the views most, which reach leaves out
PLACING = 2.0  # a linked row is worth this many new ones, since the groups must come right first
CURIOSITY = 0.15  # added to the chance that a chunklet joins a group, until it has been refused
N_RECHECKED = 500  # of the latest links; changing an older one would refit the slow parts
URGENCY = 1e9  # an unfamiliar row goes before all others
MIN_DOUBT = 0.1  # below this, asking again would only annoy

Options = tuple[Ints, Ints, Floats]  # rows, the rows to compare them with, and the gains


def next_row(model: Model, is_open: Mask, urgent: Ints, rng: np.random.Generator) -> int | None:
    """By uncertainty herding: the row that would bring the most doubt within reach of a name."""
    evidence, n_firm = model.evidence, model.n_firm
    # Naming one row of a linked set names them all.
    unnamed = model.free[
        (model.seating.column[model.free] >= n_firm) & (evidence.sizes[model.free] > 2)
    ]
    hub = model.rows[is_open[model.rows] & np.isin(model.chunklet, unnamed)]
    if len(hub):
        return int(hub[evidence.sizes[evidence.chunklet[hub]].argmax()])
    is_unplaced = is_open & ~np.isin(evidence.chunklet, np.arange(evidence.n_groups))
    pool = _pool(model, is_unplaced if is_unplaced.any() else is_open, urgent, rng)
    if not len(pool):
        return None
    # A cluster with one named row may hide other kinds, so only listed names count as a prior.
    if len(evidence.liked):
        scores = model.scores(pool)
    else:
        scores = model.reach(pool) @ (model.process.root @ model.targets)
    scores = np.pad(scores, ((0, 0), (0, 1)))
    doubt = np.ones(len(pool), np.float32)
    if n_firm:
        best = np.arange(len(pool)), scores[:, :n_firm].argmax(axis=1)
        lead, scores[best] = scores[best], -1
        doubt = (1 - np.clip(lead - scores.max(axis=1), 0, 0.99)) ** 2
    urgency = np.where(np.isin(pool, urgent), URGENCY, 1)
    candidates = _draw(doubt * urgency, N_CANDIDATES, rng)
    points = model.setting.place(pool)[SMOOTH]
    named = model.process.points[SMOOTH][model.chunklet < evidence.n_groups]
    cover = np.exp(-HERDING * squared_distances(points, named).min(axis=1, initial=99))
    near = np.exp(-HERDING * squared_distances(points[candidates], points))
    gains = doubt[candidates] * (np.maximum(near - cover, 1e-9) @ doubt)
    return int(pool[candidates[(gains * urgency[candidates]).argmax()]])


def next_pair(
    model: Model, unsure: set[Pair], urgent: Ints, rng: np.random.Generator
) -> Question | None:
    """The best of: placing a new row, placing a chunklet, and a recheck."""
    for a, b in last_merger(model).tolist():
        return Question(a, b, recheck=True)
    evidence, geometry = model.evidence, model.setting.geometry
    is_free = geometry.usable & (evidence.chunklet < 0)
    pool = _pool(model, is_free, urgent, rng)
    chances, puzzling = model.chances(model.scores(pool)), np.isin(pool, list(unsure))
    exemplars = _exemplars(model, unsure)
    leaders = lookup(exemplars, model.seating.leader, -1)
    if (leaders < 0).all():
        return _first_pair(pool, chances, puzzling, unsure)
    chances = (chances + 1e-12) * (leaders >= 0)
    best, reach = chances.max(axis=1), model.reach(pool[: N_POOL // 2])
    stakes = (1 - best[: len(reach)]) * min(is_free.sum(), len(geometry.landmarks))

    # A new row is compared with a linked one, so that the answers build on each other.
    bet = _worth(np.maximum(best, 0.5)) + 1e-9  # a row that fits no group is as good as an even bet
    bet *= np.where(np.isin(pool, urgent), URGENCY, 1) * ~puzzling
    new = _draw(bet**2, N_CANDIDATES // 6, rng)
    of_new = _variance_removed(model, pool[new], pool[: len(reach)], reach) @ stakes + 1e-6
    of_free = (reach @ model.pull).T ** 2 @ stakes / (model.pull**2).sum(axis=0) + 1e-6
    of_new, of_free = np.sqrt(of_new), PLACING * np.sqrt(of_free)
    options = [
        (pool[new], leaders[chances[new].argmax(axis=1)], bet[new] * of_new),
        _placements(model, exemplars, of_free),
        rechecks := _rechecks(model, float(of_new.max(initial=1e-3)), of_free),
    ]
    asked, others, gains = map(np.concatenate, zip(*options, strict=True))
    for at in np.argsort(-gains, kind="stable")[: (gains > 0).sum()].tolist():
        if ordered(asked[at], others[at]) not in unsure:
            return Question(int(asked[at]), int(others[at]), at >= len(asked) - len(rechecks[0]))
    return None


def _first_pair(pool: Ints, chances: Floats, puzzling: Mask, unsure: set[Pair]) -> Question | None:
    """The most typical rows of the largest clusters."""
    cluster = chances.argmax(axis=1)
    order = np.lexsort((-chances.max(axis=1), cluster))
    rank = np.arange(len(order)) - np.searchsorted(cluster[order], cluster[order])
    rows = pool[order[np.lexsort((rank, puzzling[order]))]].tolist()
    pairs = (pair for pair in combinations(rows, 2) if ordered(*pair) not in unsure)
    return next((Question(row, other, False) for other, row in pairs), None)


def _worth(chance: Floats) -> Floats:
    chance = np.clip(chance, 0, 1 - 1e-6)
    return np.asarray((chance * (1 - chance)) ** TEMPER)


def _placements(model: Model, exemplars: Ints, reach: Floats) -> Options:
    """Each free chunklet, against the likeliest other group that no link parts it from."""
    free, leader = model.free, model.seating.leader
    is_open = (lookup(exemplars, leader, -1) >= 0) & (leader != free[:, None])
    is_open[:, model.is_led] &= model.rivals[free][:, leader[model.is_led]].toarray() == 0
    n_refused = model.rivals[free].sum(axis=1)[:, None]
    odds = (model.seating.shares + CURIOSITY / (1 + n_refused) ** 2) * is_open
    return exemplars[free], exemplars[leader[odds.argmax(axis=1)]], _worth(odds.max(axis=1)) * reach


def _rechecks(model: Model, usual: float, reach: Floats) -> Options:
    """Links that alone place a row against the odds, or alone part two groups that look alike."""
    links, wrong = model.evidence.links, slip_chances(model)
    stakes = np.full(model.evidence.n_chunklets, usual)
    stakes[model.free] = np.maximum(reach, usual)
    stakes = np.where(links.same[:, None], usual, stakes[model.evidence.chunklet[links.ends]])
    gains = (3 * wrong) ** 3 * (wrong > MIN_DOUBT) * stakes
    gains[:-N_RECHECKED] = 0
    at, end = np.nonzero(gains)
    return links.ends[at, end], links.ends[at, 1 - end], gains[at, end]


def _pool(model: Model, among: Mask, urgent: Ints, rng: np.random.Generator) -> Ints:
    """The urgent rows, and a random sample: of the landmarks, while enough are left."""
    landmarks = model.setting.geometry.landmarks
    rows = landmarks[among[landmarks]]
    rows = rows if len(rows) >= N_POOL // 2 else np.flatnonzero(among)
    rows = rng.choice(rows, min(len(rows), N_POOL), replace=False)
    return np.append(np.setdiff1d(urgent[among[urgent]], rows), rows)


def _draw(odds: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their odds."""
    return np.argsort(-np.log(odds + 1e-30) - rng.gumbel(size=len(odds)))[:count]


def _variance_removed(model: Model, rows: Ints, targets: Ints, reach: Floats) -> Floats:
    """From each target's scores by each row's label."""
    points, own = model.setting.place(np.append(rows, targets)), model.reach(rows)
    first, second = take(points, slice(len(rows))), take(points, slice(len(rows), None))
    covariance = model.process.kernel(first, second) - own @ reach.T
    variance = (
        np.maximum(1 - first[-1][:, 0] ** 2 - (own**2).sum(axis=1), 0) + model.process.kernel.noise
    )
    return np.asarray(covariance**2 / variance[:, None])


def _exemplars(model: Model, unsure: set[Pair]) -> Ints:
    """The row that stands for each chunklet: the most often matched, then the most typical.

    Comparing with one row keeps a slip from passing on to later answers.
    """
    evidence, links, rows = model.evidence, model.evidence.links, model.rows
    matched = np.bincount(links.ends[links.same].ravel(), minlength=len(evidence.chunklet))[rows]
    fit = model.left_out[np.arange(len(rows)), model.seating.column[model.chunklet]]
    order = np.argsort(fit + matched - 3 * np.isin(rows, list(unsure)), kind="stable")
    exemplars = np.full(evidence.n_chunklets, -1)
    exemplars[model.chunklet[order]] = rows[order]
    return exemplars
