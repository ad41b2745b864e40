"""Turns chances into one group for each chunklet and landmark, breaking no link."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.labeling.belief import Belief
from iserca.labeling.classifier import Interpolator, interpolator
from iserca.labeling.evidence import Evidence, find
from iserca.labeling.kernels import softmax
from iserca.labeling.shapes import N_AXES, reranked
from iserca.labeling.views import Views

UNPROVEN = 0.8  # a cluster alone never makes a label sure


@dataclass(frozen=True, eq=False)
class Assignment:
    """Groups are columns here: the gathered ones, then clusters that no link has reached."""

    rows: Ints  # (n,) the points, ascending
    chances: Floats  # (n, k) of the points; what is missing from 1 is the chance of a new group
    unforced: Floats  # (n, k) the same, were a point not linked itself
    interpolate: Interpolator
    group: Ints  # (chunklets,)
    certainty: Floats  # (chunklets,)
    founder: Ints  # (k,) each group's founding chunklet, or -1

    def chances_of(self, X: Floats, rows: Ints, unforced: bool = False) -> Floats:
        """The chances of any rows of the data."""
        position = find(self.rows, rows)
        chances = (self.unforced if unforced else self.chances)[position]
        chances[position < 0] = self.interpolate(X[rows[position < 0]])
        return chances


def assign(
    views: Views, evidence: Evidence, belief: Belief | None, n_groups: int | None, seed: int
) -> Assignment:
    known: Floats
    founder: Ints
    if belief is None:
        rows, known = views.landmarks, np.ones((len(views.landmarks), 1))
        space, founder = views.along.space, np.empty(0, np.intp)
    else:
        rows, known, space = belief.rows, softmax(belief.scores), views.blend(belief.weights)
        founder = belief.teachers.chunklets[belief.gathering.founders]
    unforced = _with_unreached_clusters(views, evidence, rows, known, n_groups)
    if belief is not None:
        unforced = reranked(unforced, space.map.apply(views.X[rows], N_AXES))
    founder = np.append(founder, np.full(unforced.shape[1] - len(founder), -1))
    order = np.argsort(rows)
    rows, unforced = rows[order], unforced[order].astype(np.float32)

    def interpolating(chances: Floats) -> Interpolator:
        return interpolator(space.map, views.X[rows], chances, np.random.default_rng([seed, 12]))

    leaning = np.zeros((evidence.n_chunklets, len(founder)))
    if belief is not None:
        if len(belief.teachers.chunklets) < evidence.n_chunklets:
            each = interpolating(unforced)(views.X[evidence.rows])
            np.add.at(leaning, evidence.chunklet, each)
            leaning /= np.bincount(evidence.chunklet)[:, None]
        gathered = belief.gathering.chances()[:, :-1]
        leaning[belief.teachers.chunklets] = 0
        leaning[belief.teachers.chunklets, : gathered.shape[1]] = gathered
    group, certainty, founder = _honor_links(leaning, founder, evidence)

    unforced = np.pad(unforced, ((0, 0), (0, len(founder) - unforced.shape[1])))
    chances, chunklet = unforced.copy(), evidence.chunklet_of(rows)
    linked = np.flatnonzero(chunklet >= 0)
    chances[linked] = 0
    chances[linked, : leaning.shape[1]] = leaning[chunklet[linked]]
    sure = linked[certainty[chunklet[linked]] == 1]
    chances[sure] = np.eye(len(founder))[group[chunklet[sure]]]
    return Assignment(rows, chances, unforced, interpolating(chances), group, certainty, founder)


def _with_unreached_clusters(
    views: Views, evidence: Evidence, rows: Ints, chances: Floats, n_groups: int | None
) -> Floats:
    """A cluster that has no linked row and fits no group is shown as a group of its own."""
    sketch = views.seen(views.sketch or views.clusters, rows)
    member = sketch.argmax(axis=1) == np.arange(sketch.shape[1])[:, None]
    usual = member @ chances
    lead = usual[:, -1] - usual[:, :-1].max(axis=1, initial=0)
    if views.sketch is not None or chances.shape[1] == 2:  # one group has no known borders
        lead = member.sum(axis=1).astype(float)
    lead[member[:, evidence.chunklet_of(rows) >= 0].any(axis=1)] = 0
    room = None if n_groups is None else max(0, n_groups - chances.shape[1] + 1)
    unreached = np.sort(np.argsort(-lead)[: (lead > 0).sum()][:room])
    share = sketch[:, unreached]
    return np.hstack([chances[:, :-1] * (1 - share.sum(axis=1, keepdims=True)), share * UNPROVEN])


def _honor_links(leaning: Floats, founder: Ints, evidence: Evidence) -> tuple[Ints, Floats, Ints]:
    """The surest chunklets choose first. One that every group is closed to founds another."""
    founders, confirmed = founder.tolist(), evidence.confirmed
    group = np.full(evidence.n_chunklets, -1)
    group[founder[founder >= 0]] = np.flatnonzero(founder >= 0)
    certainty = np.ones(evidence.n_chunklets)
    rivals: list[list[int]] = [[] for _ in group]
    for a, b in evidence.chunklet[evidence.cannot].tolist():
        rivals[a].append(b)
        rivals[b].append(a)
    order = np.argsort(-leaning.max(axis=1, initial=0), kind="stable")
    for chunklet in order[group[order] < 0].tolist():
        options = np.full(len(founders) + 1, 1e-12)  # the last takes the rivals not yet placed
        options[: leaning.shape[1]] += leaning[chunklet]
        options[np.append(group[rivals[chunklet]], -1).astype(int)] = 0
        if options.any() and not confirmed[chunklet]:
            group[chunklet], certainty[chunklet] = options.argmax(), min(options.max(), 0.999)
        else:
            group[chunklet] = len(founders)
            founders.append(chunklet)
    return group, certainty, np.array(founders, np.intp)
