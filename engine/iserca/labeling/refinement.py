"""The model's second pass, whose prior mean is a mixture fitted to the first one's groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from iserca.arrays import Floats, Ints, lookup
from iserca.cancel import checkpoint
from iserca.labeling.geometry import BLOCK, GRAPH, PLAIN, nearest_among
from iserca.labeling.kernels import Points, one_hot, softmax, squared_distances, take
from iserca.labeling.mixture import Mixture, whitening
from iserca.labeling.model import PRIOR, Model
from iserca.labeling.process import Kernel, inverse_root, left_out

N_ROUNDS = 3  # of EM
SURVIVAL = 0.5  # a guessed cluster ends once it has lost this share of its rows
RIDGE = 0.5  # of the mean variance within groups, added before whitening
FOCUS = 20.0  # log odds for each unit of score: rows in doubt hardly shape the centers
ENDED = -1000  # the score of a cluster that has ended
MAX_NEAR = 1400  # labels that a cell learns from; about half of them lie in it
MAX_CELLS, MAX_WORK = 128, 10**8  # the second bounds the rows times the labels of a cell


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores any rows."""

    kernel: Kernel
    training: Points
    dual: Floats  # (m, k)
    mixture: Mixture
    say: Floats  # (k,) the mixture's, where a label's is 1
    ended: Floats  # (k,) 0 or ENDED

    def prior(self, points: Points) -> Floats:
        return self.say * softmax(self.mixture.scores(self.mixture.place(points)) + self.ended)

    def __call__(self, points: Points) -> Floats:
        scores: Floats = self.prior(points) + self.kernel(points, self.training) @ self.dual
        return scores + self.ended


@dataclass(frozen=True, eq=False)
class Refined:
    rows: Ints  # the training rows, then the other landmarks
    scores: Floats  # (rows, k); each training row's are by the others alone
    scorer: Scorer


def refine(model: Model) -> Refined:
    setting, process, m = model.setting, model.process, len(model.rows)
    others = setting.geometry.landmarks[model.position[setting.geometry.landmarks] < 0]
    rows, scores = np.append(model.rows, others), np.vstack([model.targets, model.scores(others)])
    before, after = (
        np.bincount(each.argmax(axis=1), minlength=model.k)
        for each in (model.prior(setting.in_clusters(rows)), scores)
    )
    is_alive = (before > 0) & ((after > SURVIVAL * before) | bool(model.n_groups))
    is_alive[model.seating.column[model.seating.column >= 0]] = True
    is_alive[after.argmax()] |= not is_alive.any()
    ended = np.where(is_alive, 0, ENDED).astype(np.float32)

    # The mixture lives in the linear view that the kernel relies on most.
    weights = process.kernel.weights
    view = GRAPH + int(np.argmax([weights[: GRAPH + 1].sum(), *weights[GRAPH + 1 :]]))
    view = PLAIN if view == GRAPH else view
    points = np.vstack(
        [process.points[view], setting.points[view][setting.geometry.position[others]]]
    )
    shares = np.vstack([model.shares, softmax(FOCUS * scores[m:] + ended)])
    white = whitening(points, shares, RIDGE)
    mixture = Mixture(view, white, setting.geometry.graph.plain.sphere, white, 1)
    placed = mixture.place([points] * (view + 1))
    for _ in range(N_ROUNDS):
        shares[m:] = softmax(mixture.centered(placed, shares).scores(placed[m:]) + ended)
    mixture = mixture.centered(placed, shares)

    say = PRIOR * model.favor
    prior = say * softmax(mixture.scores(placed) + ended)
    residuals = process.root @ (model.targets - prior[:m])
    dual = process.left_out(model.targets, residuals)[1]
    # Left out, a training row must not pull its group's center either.
    honest = say * softmax(mixture.scores_without(placed[:m], shares) + ended)
    scores[:m] = process.left_out(model.targets, residuals)[0] + honest - prior[:m]
    scores[m:] = prior[m:] + model.reach(others) @ residuals
    training = [view.copy() for view in process.points]
    return Refined(
        rows, scores + ended, Scorer(process.kernel, training, dual, mixture, say, ended)
    )


def all_scores(model: Model, refined: Refined) -> Iterator[tuple[Ints, Floats]]:
    """Every usable row's scores, a block at a time, each labeled row's by the others alone."""
    geometry, label = (
        model.setting.geometry,
        lookup(model.seating.column, model.evidence.chunklet, -1),
    )
    is_left = geometry.usable.copy()
    is_left[refined.rows] = False
    if (label >= 0).sum() > len(model.rows):
        yield from _by_cells(model, refined.scorer, label)
        return
    yield refined.rows, refined.scores
    for rows in np.array_split(np.flatnonzero(is_left), is_left.sum() // BLOCK + 1):
        checkpoint()  # the next answer must not wait for the labels of this one
        if len(rows):
            yield (
                rows,
                refined.scorer(model.setting.views(geometry.X[rows], geometry.all_neighbors[rows])),
            )


def _by_cells(model: Model, scorer: Scorer, label: Ints) -> Iterator[tuple[Ints, Floats]]:
    """With more labels than one process holds, each cell of the space has one for those near it."""
    geometry, points = model.setting.geometry, model.setting.all_points
    labeled, usable = np.flatnonzero(label >= 0), np.flatnonzero(geometry.usable)
    n_cells = min(MAX_CELLS, len(labeled) // (MAX_NEAR // 2) + 1)
    centers = geometry.points[PLAIN][:: len(geometry.landmarks) // n_cells + 1]
    cell = nearest_among(points[PLAIN], centers, 1)[:, 0]
    for _ in range(2):  # k-means steps, which even out the cells
        some = one_hot(cell[geometry.landmarks], len(centers))
        centers = some.T @ geometry.points[PLAIN] / np.maximum(some.sum(axis=0), 1)[:, None]
        cell = nearest_among(points[PLAIN], centers, 1)[:, 0]
    n_near = int(np.clip(MAX_WORK // len(usable), MAX_NEAR // 5, MAX_NEAR))
    labeled = np.random.default_rng(0).permutation(labeled)[: MAX_CELLS * n_near]
    beyond = squared_distances(centers, points[PLAIN][labeled])
    beyond -= beyond.min(axis=0)
    for at in range(len(centers)):
        checkpoint()
        near = labeled[np.argsort(beyond[at], kind="stable")[:n_near]]
        training, targets = take(points, near), one_hot(label[near], model.k)
        root = inverse_root(scorer.kernel(training, training), scorer.kernel.noise)
        precision = np.einsum("ij,ij->j", root, root)
        scores, dual = left_out(root, precision, targets, root @ (targets - scorer.prior(training)))
        yield near[cell[near] == at], scores[cell[near] == at] + scorer.ended
        local = replace(scorer, training=training, dual=dual)
        rest = np.setdiff1d(usable[cell[usable] == at], near)
        for rows in np.array_split(rest, len(rest) // BLOCK + 1):
            yield rows, local(take(points, rows))
