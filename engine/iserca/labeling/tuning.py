"""The model's slow parts: the learned views, the clusters and the kernel. They lag a little."""

from dataclasses import replace

import numpy as np

from iserca.arrays import Floats, Ints, lookup
from iserca.labeling.choice import Sketch, on_strays
from iserca.labeling.clusters import named_clusters
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import ISERCA, Geometry, Projection
from iserca.labeling.kernels import members, one_hot, usual_sharpness
from iserca.labeling.mixture import Mixture
from iserca.labeling.model import Model
from iserca.labeling.process import NOISE, RATE, SPHERE_RATE, Kernel
from iserca.labeling.seating import Odds
from iserca.labeling.setting import Setting
from iserca.labeling.stacking import stack

GROWTH = 1.2  # the slow parts are refitted whenever the decisions have grown by this
MAX_TRAINING = 1600  # rows of one process
LEAST_TUNING, N_TUNING = 6, 500  # rows that the kernel is fitted to; among fewer, one slip decides
MAX_COLUMNS = 256  # of the weighted view
N_SPARSE = 200  # labels, beyond which the kernel narrows
TRUST = 0.25  # a cluster's say, where a label's is 1, until left-out rows say otherwise
ISERCA_WEIGHT = 4  # against 1 for any other view, where all decisions are freely drawn links
GUESS_NOISE = 0.3  # added there, and where nearly all training rows are loose


def lagging(facts: Facts) -> Facts:
    """The facts up to the latest milestone. Undo, redo and reopening all meet the same one."""
    times, count = facts.times(), 0
    while (following := int(count * GROWTH) + 1) <= len(times):
        count = following
    return facts.until(times[count - 1] if count else -1)


def tune(
    geometry: Geometry, found: Mixture, sketch: Sketch, evidence: Evidence, n_groups: int | None
) -> Setting:
    """Seat a sample of the rows under the usual setting, and fit a better one to those seats."""
    setting = _usual_setting(geometry, found, sketch, evidence)
    if len(setting.rows) >= LEAST_TUNING:
        model = Model(setting, evidence, n_groups)
        setting = setting.through((sketch.space, _weighted(model)))
        weights, odds = stack(setting, model)
        # Questions are even bets, so a surplus of noes shows groups that the model does not see.
        said = evidence.links.same[evidence.links.asked]
        surplus = max(0, float(np.log(((~said).sum() + 2) / (said.sum() + 2))))
        odds = replace(odds, caution=surplus)
        setting = replace(setting.under(replace(setting.views.kernel, weights=weights)), odds=odds)
    return replace(setting, rows=evidence.sample(MAX_TRAINING, evidence.rows))


def _usual_setting(
    geometry: Geometry, found: Mixture, sketch: Sketch, evidence: Evidence
) -> Setting:
    plain, facts, rows = geometry.graph.plain, evidence.facts, evidence.rows
    clusters, drawn = sketch.clusters, sketch.n_links / max(len(facts.times()), 1)
    likes = [group.like for group in facts.groups if group.like is not None]
    if likes:
        placed = geometry.graph.whitened(plain(np.array(likes)))
        clusters = named_clusters(geometry.points, placed, found, plain.sphere)
    # Clusters deserve more trust where an encoder, or names or links, have shaped them.
    trust = 1 if likes else TRUST * (1 + plain.sphere + drawn)
    odds = Odds(usual_sharpness(len(clusters.centers)), trust)

    weights = np.ones(ISERCA + 2)
    weights[ISERCA] = ISERCA_WEIGHT * drawn
    # Denser labels can show finer detail, the more so in few dimensions.
    density = max(1, (facts.confirmed >= 0).sum() / N_SPARSE)
    rate = (SPHERE_RATE if plain.sphere else RATE) * float(density ** (1 / geometry.dimension))
    is_anchored = evidence.is_anchored[evidence.chunklet[rows]]
    noise = NOISE + GUESS_NOISE * max(drawn, float((~is_anchored).sum() / max(len(rows), 1)) ** 6)
    kernel = Kernel(weights / weights.sum(), rate, noise)

    # Strays were picked for being wrong, so they would make every view look bad.
    links = evidence.links
    strays = np.setdiff1d(links.ends[on_strays(links, geometry)], links.ends[links.asked])
    tested = evidence.sample(N_TUNING, rows[is_anchored & ~np.isin(rows, strays)])
    learned = sketch.space, plain
    return Setting.of(geometry, learned, kernel, clusters, odds, tested, evidence.chunklet >= 0)


def _weighted(model: Model) -> Projection:
    """Each column weighed by its Fisher score: its variance between groups, over that within."""
    geometry = model.setting.geometry
    plain, (rows, targets) = geometry.graph.plain, _proven(model)
    if targets.any(axis=0).sum() < 2:
        return plain
    cells = (np.clip(geometry.X[rows], *plain.limits) - plain.mean) * geometry.gain
    cells -= cells.mean(axis=0)
    between = ((targets.T @ cells) ** 2 / (targets.sum(axis=0)[:, None] + 1e-9)).sum(axis=0)
    # Two rows' worth of a usual column's variance keeps a chance agreement from winning.
    within = np.maximum((cells**2).sum(axis=0) - between, 0) + 2 * np.mean(cells**2) + 1e-12
    weights = (between / within + 1e-6) * (geometry.gain > 0)
    columns = np.argsort(-weights, kind="stable")[:MAX_COLUMNS]
    axes = members(columns, len(weights)).toarray() * (weights * geometry.gain)[:, None]
    return plain.along(axes, geometry.cells)


def _proven(model: Model) -> tuple[Ints, Floats]:
    """The rows that links leave only one of the groups with several rows, and those groups.

    The model's guesses are left out, since they would only entrench themselves.
    """
    column, leader = model.seating.column[model.chunklet], model.seating.leader
    leads = (leader[column] == model.chunklet)[:, None]
    allowed = np.where(leads, one_hot(column, model.k), model.refusals == 0)
    allowed *= lookup(model.evidence.sizes, leader, 0) > 1
    is_proven = allowed.sum(axis=1) == 1
    return model.rows[is_proven], allowed[is_proven]
