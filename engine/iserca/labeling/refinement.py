"""The model's second pass, which adds a mixture that is fitted to the first one's groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.labeling.geometry import BLOCK, ISERCA, LOCAL, WEIGHTED
from iserca.labeling.kernels import Points, one_hot, softmax, squared_distances, take
from iserca.labeling.mixture import Mixture
from iserca.labeling.model import Model
from iserca.labeling.neighbors import cell_centers, nearest_among
from iserca.labeling.process import Kernel, inverse_root, left_out
from iserca.labeling.shapes import Gaussians, fit_shapes

SURVIVAL = 0.4  # a guessed cluster ends once it keeps less than this share of its rows
FOCUS = 20.0  # log odds for each unit of score: rows in doubt hardly shape the mixture
OWN_SAY, SHARED_SAY = 0.3, 0.6  # the shapes', where a label's is 1: own ones overfit more
ENDED = -1000  # the score of a cluster that has ended
MAX_NEAR = 1000  # labels that a cell learns from; about half of them lie in it
MAX_CELLS, MAX_WORK = 128, 10**8  # the second bounds the rows times the labels of a cell


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores any rows."""

    kernel: Kernel
    training: Points
    dual: Floats  # (m, k)
    clusters: Mixture
    of_cluster: Floats  # (clusters, k) each one's prior mean
    shapes: Mixture | Gaussians  # of the groups that are alive
    is_alive: Mask  # (k,)
    offset: Floats  # (k,) for clusters that have no training row

    def prior(self, points: Points) -> Floats:
        return self.clusters(points) @ self.of_cluster

    def refined(self, scores: Floats, in_shapes: Floats) -> Floats:
        """From rows' scores by the first pass, and their probabilities by the shapes."""
        say = OWN_SAY if isinstance(self.shapes, Gaussians) else SHARED_SAY
        second = np.full_like(scores, ENDED)
        second[:, self.is_alive] = (scores + self.offset)[:, self.is_alive] + say * in_shapes
        return second

    def __call__(self, points: Points) -> Floats:
        scores = self.prior(points) + self.kernel(points, self.training) @ self.dual
        return self.refined(scores, self.shapes(points))


@dataclass(frozen=True, eq=False)
class Refined:
    rows: Ints  # the training rows, then the other landmarks, of which the linked ones come first
    scores: Floats  # (rows, k); each training row's are by the others alone
    scorer: Scorer


def refine(model: Model) -> Refined:
    setting, process, m = model.setting, model.process, len(model.rows)
    geometry, kernel = setting.geometry, process.kernel
    others = geometry.landmarks[model.position[geometry.landmarks] < 0]
    others = others[np.argsort(model.seat_of(others) < 0, kind="stable")]
    rows = np.append(model.rows, others)
    seats = model.seat_of(rows)
    n_seated = int((seats >= 0).sum())
    offset = (setting.odds.vacancy / setting.odds.sharpness * ~model.is_led).astype(np.float32)
    scores = np.vstack([one_hot(seats[:n_seated], model.k), model.scores(rows[n_seated:])])

    before = np.bincount(model.of_cluster[setting.cluster_of_landmarks], minlength=model.k)
    after = np.bincount((scores + offset).argmax(axis=1), minlength=model.k)
    is_alive = (before > 0) & ((after > SURVIVAL * before) | bool(model.n_groups))
    is_alive[model.seating.column[model.seating.column >= 0]] = True
    is_alive[after.argmax()] |= not is_alive.any()

    sphere = geometry.graph.plain.sphere
    view = ISERCA if kernel.weights[ISERCA] > 0.5 else LOCAL if sphere else WEIGHTED
    points = np.vstack([process.points[view], setting.points[view][geometry.position[others]]])
    shares = softmax(FOCUS * (scores + offset)[:, is_alive])
    shapes, fitted = fit_shapes(view, points, shares, n_seated, sphere)
    scores[:m] = model.left_out
    training = [each.copy() for each in process.points]
    of_cluster = model.prior(np.eye(len(model.of_cluster), dtype=np.float32))
    scorer = Scorer(
        kernel, training, model.dual, setting.clusters, of_cluster, shapes, is_alive, offset
    )
    return Refined(rows, scorer.refined(scores, fitted), scorer)


def all_scores(model: Model, refined: Refined) -> Iterator[tuple[Ints, Floats]]:
    """Every usable row's scores, a block at a time, each labeled row's by the others alone."""
    geometry, label = model.setting.geometry, model.seat_of(slice(None))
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
    centers = cell_centers(geometry.points[LOCAL], n_cells)
    cell = nearest_among(points[LOCAL], centers, 1)[:, 0]
    n_near = int(np.clip(MAX_WORK // len(usable), MAX_NEAR // 5, MAX_NEAR))
    labeled = np.random.default_rng(0).permutation(labeled)[: MAX_CELLS * n_near]
    beyond = squared_distances(centers, points[LOCAL][labeled])
    beyond -= beyond.min(axis=0)
    for at in range(len(centers)):
        checkpoint()
        near = labeled[np.argsort(beyond[at], kind="stable")[:n_near]]
        training, targets = take(points, near), one_hot(label[near], model.k)
        root = inverse_root(scorer.kernel(training, training), scorer.kernel.noise)
        precision = np.einsum("ij,ij->j", root, root)
        scores, dual = left_out(root, precision, targets, root @ (targets - scorer.prior(training)))
        inside = np.flatnonzero(cell[near] == at)
        yield (near[inside], scorer.refined(scores[inside], scorer.shapes(take(training, inside))))
        local = replace(scorer, training=training, dual=dual)
        rest = np.setdiff1d(usable[cell[usable] == at], near)
        for rows in np.array_split(rest, len(rest) // BLOCK + 1):
            yield rows, local(take(points, rows))
