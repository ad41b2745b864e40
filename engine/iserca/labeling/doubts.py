"""How likely each link is to be a slip."""

import numpy as np

from iserca.arrays import Floats
from iserca.labeling.kernels import softmax
from iserca.labeling.model import Model, sharpness

SLIP_RATE = 0.02  # expected of a person, until rechecks show how careful this one is
PATIENCE = 4.0  # rechecks that uphold the answer before that rate has halved
MERGER_DOUBT = 0.2  # of a same-link that alone joins two sets of linked rows


def link_chances(model: Model) -> Floats:
    """For each link, the chance of its answer, were either of its rows not linked at all."""
    links, evidence = model.evidence.links, model.evidence
    position = np.full(len(evidence.chunklet), -1)
    position[model.training] = np.arange(model.m)
    scores = model.fit.scores[: model.m]
    if not model.m:
        return np.ones(len(links.same))
    chances = softmax(scores * sharpness(scores.shape[1]))
    at, theirs = position[links.ends], model.seating.column[evidence.chunklet[links.ends[:, ::-1]]]
    joins = chances[at, theirs]
    met = np.where(links.same[:, None], joins, 1 - joins)
    return np.where((at >= 0) & (theirs >= 0), met, 1)


def slip_chances(model: Model) -> Floats:
    """For each link and each of its rows, the chance that it wrongly decides where that row goes."""
    links, evidence = model.evidence.links, model.evidence
    changed, rechecked = links.reversed.sum(), (links.reversed | (links.times > 1)).sum()
    rate = min(0.1, SLIP_RATE * (1 + 2 * changed) / (1 + rechecked / PATIENCE))
    met = link_chances(model).reshape(-1, 2) if len(links.same) else np.empty((0, 2))
    degree = np.bincount(links.ends[links.same].ravel(), minlength=len(evidence.chunklet))
    held = (
        degree[links.ends] + 2 * (evidence.facts.confirmed[links.ends] >= 0) - links.same[:, None]
    )
    wrong = rate * (1 - met) / (rate * (1 - met) + met + 1e-9) * (held == 0)
    merger = links.same & (held.min(axis=1) >= 1) & (held.max(axis=1) >= 2) & (links.source == 0)
    wrong[merger, 0] = MERGER_DOUBT
    return np.asarray(wrong * (links.times == 1)[:, None])
