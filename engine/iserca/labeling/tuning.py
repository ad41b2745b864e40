"""The model's slow parts: the learned views, the clusters and the kernel. They lag a little."""

from dataclasses import replace

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.labeling.choice import Sketch, answered
from iserca.labeling.clusters import named_clusters
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import GRAPH, ISERCA, WEIGHTED, Geometry, Projection
from iserca.labeling.kernels import Points, members, take
from iserca.labeling.mixture import Mixture
from iserca.labeling.process import NOISE, RATE, Kernel, inverse_root, view_kernel
from iserca.labeling.seating import rivals_of
from iserca.labeling.setting import Setting

GROWTH = 1.2  # the slow parts are refitted whenever the decisions have grown by this
MAX_TRAINING = 1600  # rows of one process
N_TUNING = 500  # rows that the kernel is fitted to
MAX_COLUMNS = 256  # of the weighted view
CONTRAST = 0.7  # a column weighs this power of its Fisher score
LEAST_WEIGHT = 0.07  # a view that counts for less is not worth its time
N_STEPS = 4  # so few that stopping early is itself a prior
LEAST_NOISE = 0.01  # keeps the kernel invertible in float32
GUESS_NOISE = 0.3  # added where the training rows' groups are only guessed
N_SPARSE = 200  # labels, beyond which the kernel narrows
MOST_GRAPH = 0.25  # of the other views' weight: its few modes cannot part all that are unlabeled
N_SPLIT = 40  # from this many rows on, half weigh the columns and the others judge the result
OFFSET = 0.3  # the variance of a group's share
FIRMNESS = 0.5  # how hard the weights are held to their even start
ISERCA_SHARE = 0.75  # of the kernel. It is not fitted: ISERCA has seen the rows that would test it
NOVELTY = 0.12  # a new group's score, for each log of the groups proven a row (Good and Turing)


def lagging(facts: Facts) -> Facts:
    """The facts up to the latest milestone. Undo, redo and reopening all meet the same one."""
    times, count = facts.times(), 0
    while (following := int(count * GROWTH) + 1) <= len(times):
        count = following
    return facts.until(times[count - 1] if count else -1)


def tune(geometry: Geometry, found: list[Mixture], sketch: Sketch, evidence: Evidence) -> Setting:
    """`found` holds the data's clusterings, the best first."""
    plain, rows = geometry.graph.plain, evidence.sample(N_TUNING, evidence.rows)
    rows, targets, n_proven = _hints(evidence, rows)
    weighted = _weighted(geometry, rows, targets) if n_proven > 1 else plain
    setting = Setting.of(geometry, (sketch.space, weighted), sketch.clusters)
    if likes := [group.like for group in evidence.facts.groups if group.like is not None]:
        clusters = named_clusters(setting.points, plain(np.array(likes)), found[0], plain.sphere)
    else:
        clusters = answered(setting, found, evidence.links)
    # Columns that part a few of many groups may blur the others.
    reached = np.unique(clusters(setting.place(rows)).argmax(axis=1))
    coverage = np.isin(clusters(setting.points).argmax(axis=1), reached).mean()
    unproven = 1 - len(rows) / max(min(N_TUNING, len(evidence.rows)), 1)
    share = ISERCA_SHARE * sketch.n_links / max(len(evidence.facts.times()), 1)
    points, judged = setting.place(rows)[:-1], slice(None)
    if n_proven > 1 and len(rows) >= N_SPLIT:
        points[WEIGHTED] = _weighted(geometry, rows[::2], targets[::2])(geometry.X[rows])
        judged = slice(1, None, 2)
    # Denser labels can show finer detail, the more so in few dimensions.
    density = max(1, (evidence.facts.confirmed >= 0).sum() / N_SPARSE)
    rate = RATE * float(density ** (1 / geometry.dimension))
    fitted = _fit_kernel(take(points, judged), targets[judged], rate)
    weights = fitted.weights.copy()
    weights[GRAPH] = min(weights[GRAPH], MOST_GRAPH * (1 - weights[GRAPH]))
    weights[WEIGHTED] *= coverage**3
    weights *= (1 - share) / weights.sum()
    weights[ISERCA] = share
    weights *= weights > LEAST_WEIGHT
    return replace(
        setting.under(
            Kernel(weights / weights.sum(), rate, fitted.noise + GUESS_NOISE * max(share, unproven))
        ),
        rows=evidence.sample(MAX_TRAINING, evidence.rows),
        was_known=evidence.chunklet >= 0,
        clusters=clusters,
        novelty=NOVELTY * float(1 + np.log((n_proven + 0.5) / (len(rows) + 2))),
    )


def _hints(evidence: Evidence, rows: Ints) -> tuple[Ints, Floats, int]:
    """The rows whose groups the edits prove, their targets, and the number of those groups.

    The model's guesses are left out, since they would only entrench themselves.
    """
    chunklets, position, sizes = np.unique(
        evidence.chunklet[rows], return_inverse=True, return_counts=True
    )
    apart = rivals_of(evidence.apart, evidence.n_chunklets)[chunklets][:, chunklets].toarray() > 0
    declared = chunklets < evidence.n_groups
    apart |= np.outer(declared, declared)
    proven, eligible = [], np.ones(len(chunklets), bool)
    for at in np.lexsort((-sizes, ~declared)).tolist():
        if eligible[at]:
            proven.append(at)
            eligible &= apart[at]
    shares = ~apart[:, proven] * sizes[proven] ** 0.7
    shares[proven] = np.eye(len(proven))
    shares /= shares.sum(axis=1, keepdims=True) + 1e-9
    told = (shares.max(axis=1, initial=0) > 0.9)[position]
    return rows[told], shares.astype(np.float32)[position[told]], len(proven)


def _weighted(geometry: Geometry, rows: Ints, targets: Floats) -> Projection:
    """Each column weighed by its variance between the groups, over that within them."""
    plain = geometry.graph.plain
    cells = (np.clip(geometry.X[rows], *plain.limits) - plain.mean) * geometry.gain
    cells -= cells.mean(axis=0)
    between = ((targets.T @ cells) ** 2 / (targets.sum(axis=0)[:, None] + 1e-9)).sum(axis=0)
    # Two rows' worth of a usual column's variance keeps a chance agreement from winning.
    within = np.maximum((cells**2).sum(axis=0) - between, 0) + 2 * np.mean(cells**2) + 1e-12
    weights = (between / within + 1e-6) ** CONTRAST * (geometry.gain > 0)
    columns = np.argsort(-weights, kind="stable")[:MAX_COLUMNS]
    axes = members(columns, len(weights)).toarray() * (weights * geometry.gain)[:, None]
    return plain.along(axes, geometry.cells)


def _fit_kernel(points: Points, targets: Floats, rate: float) -> Kernel:
    """The views' weights and the noise that make the targets likeliest: MacKay's fixed point."""
    fitted = np.arange(len(points)) != ISERCA
    start = np.append(np.full(fitted.sum(), 1 / fitted.sum()), NOISE)
    weights, spread = start, targets.var(axis=0) if len(targets) > 3 else np.zeros(1)
    if spread.sum() > 1e-6:
        targets = targets - targets.mean(axis=0)
        firmness = FIRMNESS / max(1, spread.sum() ** 2 / (spread**2).sum() - 1)
        grams = [
            view_kernel(view, points[view], points[view], rate)
            for view in np.flatnonzero(fitted).tolist()
        ]
        parts = np.array([*grams, np.eye(len(targets))], np.float32)
        for _ in range(N_STEPS):
            checkpoint()
            gram = np.tensordot(np.float32(weights[:-1]), parts[:-1], 1)
            root = inverse_root(gram + OFFSET, float(weights[-1]))
            inverse = root.T @ root
            dual = inverse @ targets
            explained = np.tensordot(parts, dual @ dual.T, 2) * len(dual) / np.vdot(dual, targets)
            expected = np.tensordot(parts, inverse, 2)
            ratio = (explained + firmness / weights) / (expected + firmness / start)
            weights = weights * ratio**2  # squared, to get there in few steps
            weights = np.maximum(weights / weights[:-1].sum(), LEAST_NOISE)
    return Kernel(np.insert(weights[:-1], ISERCA, 0), rate, float(weights[-1]))
