"""Scores columns by regression on the groups, the local term and the l2,1 penalty."""

from dataclasses import replace

import numpy as np

from iserca.arrays import Floats
from iserca.edits import Settings
from iserca.links import Links
from iserca.metric.loop import iterate
from iserca.metric.recipe import DEFAULT
from iserca.metric.sample import Sample
from iserca.selection.local import local_laplacian, spread_labels
from iserca.selection.sparse import reweighted_steps

N_NEIGHBORS = 7  # by default: the neighborhood that purity is judged on
N_UNLINKED = 1500  # spreading labels costs the cube of this
LABELED_SHARE = 0.2  # of the regression's weight, on top of what labeled rows have as rows
LOCAL_WEIGHT = 0.3
ROUGHNESS_POWER = 0.3  # a column that jumps about between neighbors pays a higher penalty
SHORTLIST = 250  # columns that compete; more only add lucky ones, and time
PENALTY = 0.2  # of the value at which no column would be used
RIDGE = 0.03  # lets near-duplicate columns share their weight
UNUSED = 1e-4  # the weight credited to unused columns, so that they too come in a useful order


def score_columns(sample: Sample, links: Links, n_neighbors: int, seed: int) -> Floats:
    """One score a column, from 0 to 1. Only a constant column scores exactly 0.

    With no neighbors, the local term is off and only the linked rows are regressed on.
    """
    recipe = replace(DEFAULT, n_unlinked=N_UNLINKED)
    *_, learned = iterate(sample, links, Settings(seed=seed), recipe)
    rows, n_linked = learned.trace.rows, len(learned.trace.chunklets.rows)
    # Chunklets that the loop joined are one group. Those that it left apart count as different.
    groups = np.unique(learned.trace.grown[:n_linked], return_inverse=True)[1]
    columns = _standardized(sample.robust.scaled(rows))
    weights = np.where(np.arange(len(rows)) < n_linked, LABELED_SHARE / max(n_linked, 1), 0)

    if n_neighbors > 0:
        laplacian = local_laplacian(learned.map.apply(sample.X[rows]), n_neighbors)
        jumps = laplacian @ columns / len(rows)
        roughness = np.einsum("ij,ij->j", columns, jumps)
        usual = max(roughness.mean(), 1e-3)  # among duplicate rows it is only rounding error
        favor = (roughness / usual + 0.1) ** -ROUGHNESS_POWER * columns.any(axis=0)
        if n_linked == 0:
            return _finished(favor, sample)
        favor /= max(favor.mean(), 1e-12)
        columns, jumps = columns * favor, jumps * (favor * LOCAL_WEIGHT / usual)
        targets = spread_labels(laplacian, groups)
        weights += (1 - LABELED_SHARE) / len(rows)
    else:
        jumps = np.zeros_like(columns)
        targets = 1.0 * (learned.trace.grown[:, None] == np.unique(learned.trace.grown[:n_linked]))
        weights /= LABELED_SHARE
    return _finished(_regress(columns, jumps, targets, weights), sample)


def _standardized(columns: Floats) -> Floats:
    columns -= columns.mean(axis=0)
    deviation = np.sqrt(np.einsum("ij,ij->j", columns, columns) / len(columns))
    columns /= np.where(deviation > 1e-9 * deviation.max(), deviation, np.inf)
    return columns.astype(np.float32)


def _regress(columns: Floats, jumps: Floats, targets: Floats, weights: Floats) -> Floats:
    """Scores from the sparse regression, whose local term is `columns.T @ jumps`."""
    pulls = weights[:, None] * (targets - weights @ targets)
    linear = (columns.T @ pulls.astype(np.float32)).astype(np.float64)
    relevance: Floats = np.linalg.norm(linear, axis=1)
    if relevance.max() < 1e-9:
        return np.zeros(len(relevance))
    short = np.argsort(-relevance, kind="stable")[:SHORTLIST]
    centered = columns[:, short] - weights @ columns[:, short]
    quadratic = centered.T @ (weights[:, None] * centered + jumps[:, short])
    quadratic += RIDGE * np.eye(len(short))
    *_, fitted = reweighted_steps(quadratic, linear[short], PENALTY * relevance.max())
    norms = np.zeros(len(relevance))
    norms[short] = np.linalg.norm(fitted, axis=1)
    # A weight alone would rank highly a column that only cancels another's noise.
    scores: Floats = np.cbrt((norms + UNUSED * norms.max()) * relevance**2)
    return scores


def _finished(scores: Floats, sample: Sample) -> Floats:
    relative = np.maximum(scores / max(scores.max(), 1e-12), 1e-9, dtype=np.float64)
    return np.where(sample.gain > 0, relative, 0)
