"""How likely each link is to be a slip."""

import numpy as np

from iserca.annotations.answers import LinkTable
from iserca.arrays import Floats, Ints
from iserca.labeling.kernels import one_hot
from iserca.labeling.model import Model

SLIP_RATE = 0.02  # expected of a person, until rechecks show how careful this one is
PATIENCE = 4.0  # rechecks that uphold the answer before that rate has halved


def slip_rate(links: LinkTable) -> float:
    changed, rechecked = links.reversed.sum(), (links.reversed | (links.times > 1)).sum()
    return min(0.1, float(SLIP_RATE * (1 + 2 * changed) / (1 + rechecked / PATIENCE)))


def slip_chances(model: Model) -> Floats:
    """For each link and each of its rows, the chance that it wrongly decides where that row goes.

    An answer that was repeated stands.
    """
    links, evidence = model.evidence.links, model.evidence
    rate = slip_rate(links)
    at, chunklets = model.position[links.ends], evidence.chunklet[links.ends]
    theirs = model.seating.column[chunklets]
    joins = np.pad(model.chances(model.left_out), ((0, 1), (0, 0)))[at, theirs[:, ::-1]]
    # A different-link moves a whole chunklet, unless another says the same.
    unlinked = np.zeros((evidence.n_chunklets, model.k), np.float32)
    unlinked[model.free] = model.seating.unlinked
    joins = np.where(links.same[:, None], joins, unlinked[chunklets, theirs[:, ::-1]])
    refusals = (model.rivals @ one_hot(model.seating.column, model.k))[chunklets, theirs[:, ::-1]]
    is_alone = np.where(links.same[:, None], _other_ties(model) == 0, refusals == 1)
    met = np.where(links.same[:, None], joins, 1 - joins)
    met = np.maximum(met, 1 / (4 + len(model.rows)))  # a model of few rows is sure of nothing
    wrong = rate * (1 - met) / (rate * (1 - met) + met + 1e-9)
    wrong *= is_alone & (at >= 0) & (theirs[:, ::-1] >= 0)
    return np.asarray(wrong * (links.times == 1)[:, None])


def last_merger(model: Model) -> Ints:
    """The rows of the latest link, if it alone joined two sets of linked rows; shape (0 or 1, 2).

    A model that has learned from a false merger no longer shows it, so none is taken as sure.
    """
    links = model.evidence.links
    is_merger = links.same & (links.times == 1) & (_other_ties(model).min(axis=1) >= 2)
    return np.asarray(links.ends[-1:][is_merger[-1:]])


def _other_ties(model: Model) -> Ints:
    """For each link and each of its rows, what else holds that row in its group."""
    links, confirmed = model.evidence.links, model.evidence.facts.confirmed
    degree = np.bincount(links.ends[links.same].ravel(), minlength=len(confirmed))
    return np.asarray(degree[links.ends] - links.same[:, None] + (confirmed[links.ends] >= 0))
