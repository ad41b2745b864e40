"""Chooses the row to name, or the pair to judge, that is expected to settle the most rows."""

import numpy as np

from iserca.annotations.answers import Pair, ordered
from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.doubts import slip_chances
from iserca.labeling.geometry import SMOOTH
from iserca.labeling.kernels import members, softmax, squared_distances
from iserca.labeling.model import NOVELTY, Model, sharpness
from iserca.labeling.process import NOISE
from iserca.labeling.seating import RULED_OUT
from iserca.snapshot import Question

N_CANDIDATES, N_TARGETS = 100, 500  # samples of the rows to ask about, and of those that gain
OPEN = 0.2  # a row that fits no group is worth nearly as much as an even bet
TEMPER = 1.3  # an even bet also teaches the views most, which reach leaves out
FINISH = 1.0
MERGE = 0.25
MIN_DOUBT = 0.035  # below this, asking again would only annoy
HERD = 1.5
FIRST = 1
HUB = 2
PFIRST = 0
REACHED = 1
MFLOOR = 0.1
MARGIN_POWER = 2


def next_row(model: Model, unsure: set[Pair], urgent: Ints, rng: np.random.Generator) -> int | None:
    """The unconfirmed row whose name would remove the most doubt."""
    evidence, scores = model.evidence, model.first if FIRST else model.fit.scores
    is_open = evidence.facts.confirmed[model.rows] < 0
    is_open &= ~np.isin(model.rows, list(unsure))
    chunklet = evidence.chunklet[model.rows]
    unplaced = is_open & ((chunklet < 0) | (chunklet >= evidence.n_groups))
    is_open = unplaced if unplaced.any() else is_open
    if not is_open.any():
        return None
    n_firm = int(evidence.is_firm.sum())
    # Naming one row of a linked set names the whole group.
    sizes = evidence.sizes[model.free] * (model.seating.column[model.free] >= n_firm)
    hubs = is_open & np.isin(chunklet, model.free[sizes > HUB])
    if hubs.any():
        return int(model.rows[np.where(hubs, np.append(evidence.sizes, 0)[chunklet], 0).argmax()])
    doubt = np.ones(len(scores))
    if n_firm:
        known = np.pad(scores[:, :n_firm], ((0, 0), (0, 1)), constant_values=NOVELTY)
        best = known.argmax(axis=1)
        lead = known[np.arange(len(best)), best]
        known[np.arange(len(best)), best] = -1
        lead -= np.maximum(known.max(axis=1), scores[:, n_firm:].max(axis=1, initial=-1))
        doubt = (1 - np.clip(lead, 0, 0.99)) ** MARGIN_POWER
    pool = _urgent_first(model, is_open, urgent)
    candidates = _draw(doubt**3, pool, 3 * N_CANDIDATES, rng)
    targets, stakes = _targets(doubt, is_open, rng)
    if HERD:
        pts = _points(model, np.append(candidates, targets))[SMOOTH]
        near = np.exp(
            -HERD
            * squared_distances(pts[len(candidates) :], model.process.points[SMOOTH][model.chunklet < evidence.n_groups]).min(
                axis=1, initial=9
            )
        )
        gains = (
            np.maximum(
                np.exp(-HERD * squared_distances(pts[: len(candidates)], pts[len(candidates) :]))
                - near,
                0,
            )
            @ stakes
        )
    else:
        gains = _reach(model, candidates, targets, stakes)
    return int(model.rows[candidates[(doubt[candidates] * gains).argmax()]])


def next_pair(
    model: Model, unsure: set[Pair], urgent: Ints, rng: np.random.Generator
) -> Question | None:
    """The best of: placing a new row, finishing a linked one, joining groups, and a recheck."""
    evidence, scores, seating = model.evidence, model.first + model.fit.closed if PFIRST else model.fit.scores, model.seating
    k, column = scores.shape[1], seating.column
    alive = model.fit.closed == 0
    chances = softmax(
        np.pad(scores, ((0, 0), (0, 1)), constant_values=NOVELTY) * sharpness(int(alive.sum()))
    )[:, :k]
    label, best = chances.argmax(axis=1), chances.max(axis=1)
    label[: model.m] = column[model.chunklet]
    unlinked = evidence.chunklet[model.rows] < 0
    puzzling = np.isin(model.rows, list(unsure))
    leaders, leader_of = _exemplars(model, label, chances, puzzling)
    targets, stakes = _targets(1 - best, unlinked, rng)

    bet = np.maximum(best * (1 - best), OPEN * (best < 0.5))
    pool = unlinked & ~puzzling & (leaders[label] != model.rows) & (leaders[label] >= 0)
    reached = np.append(evidence.chunklet[leaders] >= 0, False) & np.append(leaders >= 0, False)
    if REACHED: pool &= reached[label]
    new = _draw(bet**3, _urgent_first(model, pool, urgent), N_CANDIDATES, rng)
    of_new = (bet[new] + 1e-9) ** TEMPER * (_reach(model, new, targets, stakes) + 1e-6)
    of_new *= 1 + 1e6 * np.isin(model.rows[new], urgent)
    options = [(model.rows[new], leaders[label[new]], of_new)]

    # What a linked chunklet's label decides: its weight in the scores of the targets.
    free = model.free
    moves = model.summed @ _whitened(model, targets)
    variance = (model.summed**2).sum(axis=1)
    reach = moves**2 @ stakes / variance + 1e-6
    led_by = np.where(leaders >= 0, evidence.chunklet[leaders], -1)
    blocked = model.rivals[free] @ members(np.where(column < 0, k, column), k + 1).T.toarray() > 0
    odds = softmax(
        np.where(
            blocked & (np.arange(k + 1) < k),
            RULED_OUT,
            seating.scores + np.append(model.fit.closed, 0),
        )
        * model.free_sharpness[:, None]
    )[:, :k]
    is_leader = led_by[column[free]] == free
    odds[blocked[:, :k] | (leaders < 0) | is_leader[:, None]] = 0
    if len(free):
        other, chance = odds.argmax(axis=1), odds.max(axis=1).clip(0, 1 - 1e-6)
        options.append(
            (leader_of[free], leaders[other], (chance * (1 - chance)) ** TEMPER * reach * FINISH)
        )

    # Two groups that compete for the same rows may be one.
    sizes = np.bincount(label, minlength=k)
    overlap = chances.T @ chances
    scale = np.sqrt(overlap.diagonal()) + 1e-9
    held = members(np.where(led_by < 0, evidence.n_chunklets, led_by), evidence.n_chunklets + 1)[
        :-1
    ]
    parted = (held.T @ model.rivals @ held).toarray() > 0
    overlap = (overlap / scale / scale[:, None] + MFLOOR / (1 + parted.sum() / 2) ** 2).clip(0, 0.5)
    declared = np.arange(k) < evidence.is_firm.sum()
    overlap[
        parted
        | np.outer(declared, declared)
        | np.tri(k, dtype=bool)
        | (leaders < 0)
        | (leaders < 0)[:, None]
    ] = 0
    if REACHED and reached.any(): overlap *= reached[:k] | reached[:k, None]
    a, b = np.nonzero(overlap)
    options.append(
        (
            leaders[b],
            leaders[a],
            (overlap * (1 - overlap))[a, b] ** TEMPER * MERGE * np.minimum(sizes[a], sizes[b]),
        )
    )

    wrong = slip_chances(model)
    links, end = np.nonzero(wrong > MIN_DOUBT)
    ends, doubt = evidence.links.ends[links], np.minimum(wrong[links, end], 0.5)
    each = np.arange(len(links))
    usual = np.median(of_new / (bet[new] + 1e-9) ** TEMPER) if len(new) else 1
    options.append(
        (ends[each, end], ends[each, 1 - end], (doubt * (1 - doubt)) ** TEMPER * usual * RECHECK)
    )

    rows, others, gains = map(np.concatenate, zip(*options, strict=True))
    for at in np.argsort(-gains, kind="stable")[: (gains > 0).sum()].tolist():
        if ordered(rows[at], others[at]) not in unsure:
            return Question(int(rows[at]), int(others[at]), bool(at >= len(rows) - len(links)))
    return None


RECHECK = 3.0


def _urgent_first(model: Model, pool: Mask, urgent: Ints) -> Mask:
    pressing = pool & np.isin(model.rows, urgent)
    return pressing if pressing.any() else pool


def _draw(odds: Floats, among: Mask, count: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their odds."""
    positions = np.flatnonzero(among)
    keys = np.log(odds[positions] + 1e-30) + rng.gumbel(size=len(positions))
    return positions[np.argsort(-keys)[:count]]


def _targets(doubt: Floats, among: Mask, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A sample of the rows that could gain, and the doubt that each stands for."""
    targets = _draw(doubt, among, N_TARGETS, rng)
    floor = doubt[among].sum() / N_TARGETS if among.sum() > N_TARGETS else 0
    return targets, np.maximum(doubt[targets], floor)


def _points(model: Model, positions: Ints) -> list[Floats]:
    return model.setting.place(model.rows[positions])


def _whitened(model: Model, positions: Ints) -> Floats:
    process = model.process
    landmark = model.setting.geometry.position[model.rows[positions]]
    whitened = process.reach[:, landmark]
    if (landmark < 0).any():
        whitened[:, landmark < 0] = process.root @ process.kernel(
            process.points, _points(model, positions[landmark < 0])
        )
    return whitened


def _reach(model: Model, candidates: Ints, targets: Ints, stakes: Floats) -> Floats:
    """How much variance each candidate's label would remove from the targets, by their stakes."""
    kernel, own = model.process.kernel, _whitened(model, candidates)
    covariance = kernel(_points(model, candidates), _points(model, targets)) - own.T @ _whitened(
        model, targets
    )
    reach: Floats = covariance**2 @ stakes / (1 + NOISE - _points(model, candidates)[-1][:, 0] ** 2 - (own**2).sum(axis=0))
    return reach


def _exemplars(model: Model, label: Ints, chances: Floats, puzzling: Mask) -> tuple[Ints, Ints]:
    """The row that stands for each group, and for each chunklet: the most often matched.

    Comparing with one row keeps a slip from passing on to later answers.
    """
    evidence, rows = model.evidence, model.rows
    chunklet = evidence.chunklet[rows]
    matched = np.bincount(
        evidence.links.ends[evidence.links.same].ravel(), minlength=len(evidence.chunklet)
    )[rows]
    size = np.append(evidence.sizes, 0)[chunklet] + 1e6 * (
        (chunklet >= 0) & (chunklet < evidence.n_groups)
    )
    fit = chances[np.arange(len(rows)), label]
    order = np.lexsort((fit, matched - 2 * puzzling, size))
    order = order[(chunklet[order] < 0) | (order < model.m)]
    leaders, leader_of = np.full(chances.shape[1], -1), np.full(evidence.n_chunklets + 1, -1)
    leaders[label[order]], leader_of[chunklet[order]] = rows[order], rows[order]
    return leaders, leader_of
