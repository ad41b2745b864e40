"""The model's slow parts: the learned views, the clusters and the kernel. They lag a little."""

from dataclasses import replace

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.cancel import checkpoint
from iserca.labeling.choice import Sketch, answered
from iserca.labeling.clusters import named_clusters
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import ISERCA, Geometry, Projection
from iserca.labeling.kernels import Points, members
from iserca.labeling.mixture import Mixture
from iserca.labeling.process import inverse_root, view_kernel
from iserca.labeling.seating import rivals_of
from iserca.labeling.setting import Setting

GROWTH = 1.2  # the slow parts are refitted whenever the decisions have grown by this
MAX_TRAINING = 1600  # rows of one process
N_TUNING = 300  # rows that the kernel is fitted to
MAX_COLUMNS = 256  # of the weighted view
CONTRAST = 0.7  # a column weighs this power of its Fisher score
LEAST_WEIGHT = 0.07  # a view that counts for less is not worth its time
N_STEPS = 4
FIRMNESS = 0.5
ISERCA_SHARE = 0.4  # of the kernel. It is not fitted: ISERCA has seen the rows that would test it
NOVELTY, NOVELTY_SLOPE = 0.12, 0.12
TOLD = 0.9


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
    share = ISERCA_SHARE * sketch.n_links / max(len(evidence.facts.times()), 1)
    weights = _fit_weights(setting.place(rows)[:-1], targets) * (1 - share)
    weights[ISERCA] = share
    weights *= weights > LEAST_WEIGHT
    if likes := [group.like for group in evidence.facts.groups if group.like is not None]:
        clusters = named_clusters(setting.points, plain(np.array(likes)), found[0], plain.sphere)
    else:
        clusters = answered(setting, found, evidence.links)
    return replace(
        setting.weighted(weights / weights.sum()),
        rows=evidence.sample(MAX_TRAINING, evidence.rows),
        was_known=evidence.chunklet >= 0,
        clusters=clusters,
        novelty=NOVELTY + NOVELTY_SLOPE * float(np.log((n_proven + 0.5) / (len(rows) + 2))),
    )


def _hints(evidence: Evidence, rows: Ints) -> tuple[Floats, int]:
    """Targets by the edits alone, since the model's guesses would only entrench themselves.

    Also how many groups they prove: chunklets that all differ from each other.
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
    told = (shares.max(axis=1, initial=0) > TOLD)[position]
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


def _fit_weights(points: Points, targets: Floats) -> Floats:
    """The views' weights under which the targets are likeliest, by MacKay's fixed point."""
    weights = np.ones(len(points), np.float32)
    weights[ISERCA] = 0
    weights /= weights.sum()
    if len(targets) < 4 or (spread := targets.var(axis=0)).sum() < 1e-6:
        return weights
    targets = targets - targets.mean(axis=0)
    n_outputs = max(1, spread.sum() ** 2 / (spread**2).sum() - 1)
    parts = np.array([view_kernel(view, each, each) for view, each in enumerate(points)])
    start = weights.copy()
    for _ in range(N_STEPS):
        checkpoint()
        root = inverse_root(np.tensordot(weights, parts, 1) + 0.3)
        inverse = root.T @ root
        dual = inverse @ targets
        explained = np.tensordot(parts, dual @ dual.T, 2) * len(dual) / np.vdot(dual, targets)
        expected = np.tensordot(parts, inverse, 2)
        prior = FIRMNESS / n_outputs
        weights = (
            weights
            * (
                (weights * explained + prior * (start > 0))
                / (weights * expected + prior * weights / (start + 1e-9) + 1e-9)
            )
            ** 2
        )
        weights = (weights / weights.sum()).astype(np.float32)
    return weights
