"""What the probabilities say of quality: the space's purity, and which decisions look wrong."""

import numpy as np
from scipy.special import expit, logit

from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.edits import Link
from iserca.labeling.doubts import slip_chances
from iserca.labeling.familiarity import fading
from iserca.labeling.groups import describe
from iserca.labeling.labels import Labels
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.snapshot import NO_GROUP, Grouping, Origin

N_POOL, N_SCORED = 20_000, 2000  # in larger data, purity is that of a sample of this size
SHARED_ERRORS = 0.9  # log odds by which doubtful labels agree too often: neighbors err together
N_PRIOR = 25  # checked pairs that such labels weigh as much as
DOUBTED = 0.25  # the chance of a slip from which a link is listed
# A given label is as likely wrong as right when its misfit reaches this lead.
SUSPECT_LEAD, SUSPECT_SLOPE = 0.55, 7.0


def report(labels: Labels, keys: Ints, strangeness: Floats, blank: Mask) -> Grouping:
    evidence, facts, links = labels.evidence, labels.evidence.facts, labels.evidence.links
    given, linked = facts.confirmed >= 0, evidence.chunklet >= 0
    origin = np.where(linked & (labels.confidence == 1), Origin.IMPLIED, Origin.PREDICTED)
    origin[given] = Origin.GIVEN
    confidence = np.where(
        linked, labels.confidence, labels.confidence * fading(strangeness) * ~blank
    )

    wrong = slip_chances(labels.model)
    np.minimum.at(confidence, links.ends[wrong > DOUBTED], 1 - wrong[wrong > DOUBTED])
    confidence[given] = 1
    doubted = np.argsort(-wrong.max(axis=1), kind="stable")[: (wrong.max(axis=1) > DOUBTED).sum()]
    joins = np.column_stack(
        [labels.chance_of(a, labels.column[b]) for a, b in (links.ends.T, links.ends.T[::-1])]
    )
    unmet = np.flatnonzero(((joins > 0.5) != links.same[:, None]).any(axis=1))

    def listed(positions: Ints) -> tuple[Link, ...]:
        ends = np.sort(links.ends[positions], axis=1).T.tolist()
        return tuple(map(Link, *ends, links.same[positions].tolist()))

    return Grouping(
        labels=lookup(keys, labels.column, NO_GROUP),
        confidence=confidence.astype(np.float32),
        origin=origin.astype(np.int8),
        typicality=labels.typicality,
        runner_up=lookup(keys, labels.runner_up[0], NO_GROUP),
        suspicion=expit(SUSPECT_SLOPE * (labels.misfit - SUSPECT_LEAD)),
        calibrated=labels.calibration.calibrated,
        linked=np.union1d(links.ends, facts.excluded[:, 0]),
        groups=describe(labels, keys),
        unfamiliar=np.flatnonzero((strangeness > 1) & ~linked & labels.usable),
        unmet=listed(unmet),
        doubted=listed(doubted),
        conflicts=evidence.conflicts,
    )


def row_purity(
    labels: Labels, linear_map: LinearMap, n_neighbors: int, seed: int
) -> tuple[Ints, Floats]:
    """Rows, and for each the expected share of its neighbors that are of its kind."""
    if n_neighbors < 1:
        raise ValueError(f"n_neighbors must be 1 or more, not {n_neighbors}.")
    X, rng = labels.model.setting.geometry.X, np.random.default_rng([seed, 16])
    pool = np.sort(rng.permutation(np.flatnonzero(labels.usable))[:N_POOL])
    scored = np.sort(rng.permutation(len(pool))[:N_SCORED])
    if len(pool) < 2:
        return pool, np.ones(len(pool))
    neighbors = nearest(linear_map.apply(X[pool]), scored, n_neighbors)
    column, confidence = labels.column[pool], labels.confidence[pool]
    shares = (column[scored, None] == column[neighbors]).mean(axis=1)
    agreement = float(shares.mean())
    doubt = 1 - float(np.mean(confidence[scored, None] * confidence[neighbors]))
    purity = _checked(float(expit(logit(agreement) - SHARED_ERRORS * doubt)), doubt, labels)
    if purity <= agreement:
        return pool[scored], shares * purity / (agreement or 1)
    return pool[scored], 1 - (1 - shares) * (1 - purity) / (1 - agreement)


def _checked(purity: float, doubt: float, labels: Labels) -> float:
    """Moved toward the answers about random neighbors, which fade as later edits move the space."""
    facts = labels.evidence.facts
    links, times = facts.links[facts.links.checked], facts.times()
    weights = doubt * np.searchsorted(times, links.edit, "right") / max(len(times), 1)
    return float((N_PRIOR * purity + weights @ links.same) / (N_PRIOR + weights.sum()))
