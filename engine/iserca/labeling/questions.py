"""Chooses the row to name, or the pair to judge, that is expected to settle the most rows."""

import numpy as np

from iserca.annotations.answers import Pair, ordered
from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.labeling.doubts import last_merger, slip_chances, slip_rate
from iserca.labeling.geometry import SMOOTH
from iserca.labeling.kernels import members, sharpness, softmax, squared_distances, take
from iserca.labeling.model import Model
from iserca.snapshot import Question

N_POOL, N_CANDIDATES = 1000, 300  # samples of the rows that gain, and of those to ask about
HERDING = 2.5  # how fast a name's reach falls with squared distance
OPEN = 0.2  # a row that fits no group is worth nearly as much as an even bet
TEMPER = 1.3  # an even bet also teaches the views most, which reach leaves out
MERGER = 0.25  # of the smaller group's rows is what settling a merger counts as
RECHECK = 10.0  # new rows are what undoing a slip counts as
URGENCY = 1e9  # an unfamiliar row goes before all others
MIN_DOUBT = 0.035  # below this, asking again would only annoy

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
    if any(group.like is not None for group in evidence.facts.groups):
        scores = model.scores(pool)
    else:
        scores = model.reach(pool) @ (model.process.root @ model.targets)
    scores = np.pad(scores, ((0, 0), (0, 1)))
    doubt = np.ones(len(pool), np.float32)
    if n_firm:
        best = np.arange(len(pool)), scores[:, :n_firm].argmax(axis=1)
        lead, scores[best] = scores[best], -1
        doubt -= np.clip(lead - scores.max(axis=1), 0, 0.99)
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
    """The best of: placing a new row, placing a linked one, merging two groups, and a recheck."""
    for a, b in last_merger(model).tolist():
        return Question(a, b, recheck=True)
    evidence, m = model.evidence, len(model.rows)
    is_free = model.setting.geometry.usable & (evidence.chunklet < 0)
    pool = _pool(model, is_free, urgent, rng)
    rows, scores = np.append(model.rows, pool), np.vstack([model.left_out, model.scores(pool)])
    chances = softmax(np.pad(scores, ((0, 0), (0, 1))) * sharpness(model.k))[:, :-1]
    label = np.append(model.seating.column[model.chunklet], chances[m:].argmax(axis=1))
    fit, puzzling = chances[np.arange(len(rows)), label], np.isin(rows, list(unsure))
    leaders, exemplars = _exemplars(model, rows, label, fit - 3 * puzzling)
    led_by = np.where(leaders < 0, -1, evidence.chunklet[leaders])
    weight = min(is_free.sum(), len(model.setting.geometry.landmarks)) / max(len(pool), 1)
    stakes, reach = (1 - fit[m:]) * weight, model.reach(pool[: N_POOL // 2])
    stakes = stakes[: len(reach)] * len(pool) / max(len(reach), 1)

    # A new row is compared with a linked one, so that the answers build on each other.
    bet = np.maximum(fit * (1 - fit), OPEN * (fit < 0.5))[m:] + 1e-9
    bet *= np.where(np.isin(pool, urgent), URGENCY, led_by[label[m:]] >= 0) * ~puzzling[m:]
    bet *= (led_by >= 0).any()
    new = _draw(bet**3, N_CANDIDATES // 3, rng)
    of_new = _variance_removed(model, pool[new], pool[: len(reach)], reach) @ stakes + 1e-6
    of_free = (reach @ model.pull).T ** 2 @ stakes / (model.pull**2).sum(axis=0) + 1e-6
    overlap, sizes = chances.T @ chances, np.bincount(label, minlength=model.k) * weight
    overlap /= np.sqrt(np.outer(overlap.diagonal(), overlap.diagonal())) + 1e-9
    stakes = MERGER * np.minimum.outer(sizes, sizes) + 1e-6
    options = [
        (
            pool[new],
            leaders[(chances[m:][new] * (led_by >= 0)).argmax(axis=1)],
            bet[new] ** TEMPER * of_new,
        ),
        _placements(model, leaders, exemplars, led_by, of_free),
        _mergers(model, leaders, led_by, overlap, stakes),
        rechecks := _rechecks(model, float(np.median(of_new)) if len(new) else 1, overlap, stakes),
    ]
    asked, others, gains = map(np.concatenate, zip(*options, strict=True))
    for at in np.argsort(-gains, kind="stable")[: (gains > 0).sum()].tolist():
        if ordered(asked[at], others[at]) not in unsure:
            return Question(int(asked[at]), int(others[at]), at >= len(asked) - len(rechecks[0]))
    # One cluster and no link yet: any two rows will do.
    pairs = ((a, b) for a, b in zip(pool.tolist(), pool[1:].tolist(), strict=False) if not m)
    return next((Question(*pair, False) for pair in pairs if ordered(*pair) not in unsure), None)


def _worth(chance: Floats) -> Floats:
    chance = np.clip(chance, 0, 1 - 1e-6)
    return np.asarray((chance * (1 - chance)) ** TEMPER)


def _placements(
    model: Model, leaders: Ints, exemplars: Ints, led_by: Ints, reach: Floats
) -> Options:
    """Each chunklet that leads no group, against the likeliest group that its links allow."""
    free = model.free
    leading = members(led_by[led_by >= 0], model.evidence.n_chunklets)
    odds = (model.seating.odds + 1e-12) * (leaders >= 0) * ~np.isin(free, led_by)[:, None]
    odds[:, led_by >= 0] *= (model.rivals[free] @ leading).toarray() == 0
    return exemplars[free], leaders[odds.argmax(axis=1)], _worth(odds.max(axis=1)) * reach


def _mergers(model: Model, leaders: Ints, led_by: Ints, overlap: Floats, stakes: Floats) -> Options:
    """Two groups that compete for the same rows may be one, and at first any two may."""
    is_linked = led_by >= 0
    parted = np.zeros((model.k, model.k), bool)
    linked = led_by[is_linked]
    parted[np.ix_(is_linked, is_linked)] = model.rivals[linked][:, linked].toarray() > 0
    chance = overlap + 0.1 / (1 + parted.sum() / 2) ** 2
    is_open = ~parted & np.outer(leaders >= 0, leaders >= 0)
    is_open[: model.n_firm, : model.n_firm] = False
    if is_linked.any():
        is_open &= is_linked | is_linked[:, None]
    a, b = np.nonzero(np.triu(is_open, 1))
    return leaders[b], leaders[a], _worth(np.minimum(chance[a, b], 0.5)) * stakes[a, b]


def _rechecks(model: Model, usual: float, overlap: Floats, stakes: Floats) -> Options:
    """Links that alone place a row against the odds, or alone part two groups that overlap."""
    links, wrong = model.evidence.links, slip_chances(model)
    gains = _worth(np.minimum(wrong, 0.5)) * (wrong > MIN_DOUBT) * usual * RECHECK
    a, b = np.sort(model.seating.column[model.evidence.chunklet[links.ends]], axis=1).T
    _, pair, count = np.unique(a * model.k + b, return_inverse=True, return_counts=True)
    doubt = 10 * slip_rate(links) * overlap[a, b]
    is_doubted = (
        ~links.same & (count[pair] == 1) & (links.times == 1) & (a >= 0) & (b >= model.n_firm)
    )
    gains[:, 0] += _worth(doubt) * stakes[a, b] * (is_doubted & (doubt > MIN_DOUBT))
    at, end = np.nonzero(gains)
    return links.ends[at, end], links.ends[at, 1 - end], gains[at, end]


def _pool(model: Model, among: Mask, urgent: Ints, rng: np.random.Generator) -> Ints:
    """The urgent rows, and a random sample: of the landmarks, while enough are left."""
    landmarks = model.setting.geometry.landmarks
    rows = landmarks[among[landmarks]]
    rows = rows if len(rows) >= N_CANDIDATES else np.flatnonzero(among)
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


def _exemplars(model: Model, rows: Ints, label: Ints, fit: Floats) -> tuple[Ints, Ints]:
    """The row that stands for each group, and for each chunklet: the most often matched.

    Comparing with one row keeps a slip from passing on to later answers.
    """
    evidence, links = model.evidence, model.evidence.links
    chunklet = evidence.chunklet[rows]
    matched = np.bincount(links.ends[links.same].ravel(), minlength=len(evidence.chunklet))[rows]
    is_declared = (chunklet >= 0) & (chunklet < evidence.n_groups)
    order = np.lexsort((fit + matched, lookup(evidence.sizes, chunklet, 0), is_declared))
    leaders, exemplars = np.full(model.k, -1), np.full(evidence.n_chunklets + 1, -1)
    leaders[label[order]], exemplars[chunklet[order]] = rows[order], rows[order]
    return leaders, exemplars
