"""How likely each link is to be a slip."""

import numpy as np

from iserca.arrays import Floats
from iserca.labeling.kernels import sharpness, softmax
from iserca.labeling.model import Model

SLIP_RATE = 0.02  # expected of a person, until rechecks show how careful this one is
PATIENCE = 4.0  # rechecks that uphold the answer before that rate has halved
MERGER_DOUBT = 0.2  # of an answer that joined two sets of linked rows
DOUBT_FOCUS = 1.0


def slip_chances(model: Model) -> Floats:
    """For each link and each of its rows, the chance that it wrongly decides where that row goes.

    An answer that was repeated stands.
    """
    links, evidence = model.evidence.links, model.evidence
    changed, rechecked = links.reversed.sum(), (links.reversed | (links.times > 1)).sum()
    rate = min(0.1, SLIP_RATE * (1 + 2 * changed) / (1 + rechecked / PATIENCE))
    chances = np.pad(softmax(model.left_out * sharpness(model.k) * DOUBT_FOCUS), ((0, 1), (0, 0)))
    at, theirs = model.position[links.ends], model.seating.column[evidence.chunklet[links.ends]]
    joins = chances[at, theirs[:, ::-1]]
    met = np.where(links.same[:, None], joins, 1 - joins)
    degree = np.bincount(links.ends[links.same].ravel(), minlength=len(evidence.chunklet))
    held = (
        degree[links.ends] - links.same[:, None] + 2 * (evidence.facts.confirmed[links.ends] >= 0)
    )
    wrong = rate * (1 - met) / (rate * (1 - met) + met + 1e-9)
    wrong *= (held == 0) & (at >= 0) & (theirs[:, ::-1] >= 0)
    # Views that have learned from a false merger no longer show it, so none is taken as sure.
    is_last = links.edit == links.edit.max(initial=0)
    wrong[links.same & is_last & (held.min(axis=1) >= 2), 0] = MERGER_DOUBT
    return np.asarray(wrong * (links.times == 1)[:, None])
