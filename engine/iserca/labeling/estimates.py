"""Quality without a truth column: a live estimate of purity, and samples to check."""

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.evaluation.quality import AccuracyCheck, PurityCheck
from iserca.labeling.model import Model
from iserca.metric.linear_map import LinearMap
from iserca.metric.neighbors import nearest
from iserca.snapshot import Origin

N_POOL, N_SCORED = 20_000, 2000  # in larger data, purity is that of a sample of this size
SHARED_ERRORS = 1.5  # sharpens the chances: the model tends to err on both neighbors or neither
MAX_DRAWS = 20  # for each question wanted: where links imply nearly all, fewer are asked


def row_purity(model: Model, linear_map: LinearMap, n_neighbors: int) -> tuple[Ints, Floats]:
    """Rows, and for each the expected share of its neighbors that are of its kind."""
    X, rng = model.views.X, np.random.default_rng([model.settings.seed, 16])
    pool = _usable(model, n_neighbors)
    if len(pool) > N_POOL:
        pool = np.sort(rng.choice(pool, N_POOL, replace=False))
    scored = np.sort(rng.permutation(len(pool))[:N_SCORED])
    neighbors = nearest(linear_map.apply(X[pool]), scored, n_neighbors)
    chances = model.assignment.chances_of(X, pool)
    chances = chances**SHARED_ERRORS + 1e-12
    chances /= chances.sum(axis=1, keepdims=True)
    shares = [(chances[scored] * chances[column]).sum(axis=1) for column in neighbors.T]
    return pool[scored], np.mean(shares, axis=0) if shares else np.ones(len(scored))


def purity_check(
    model: Model, linear_map: LinearMap, n_questions: int, n_neighbors: int, draw: int
) -> PurityCheck:
    evidence, rng = model.evidence, _stream(model, n_questions, draw)
    usable = _usable(model, n_neighbors)
    if len(usable) < 2:
        return PurityCheck((), (), n_neighbors)
    space = linear_map.apply(model.views.X)
    space = space if len(usable) == len(space) else space[usable]
    apart = {frozenset(ends) for ends in evidence.chunklet[evidence.cannot].tolist()}

    def implied(a: int, b: int) -> bool | None:
        if min(a, b) < 0:
            return None
        differ = frozenset((a, b)) in apart or (evidence.named[a] and evidence.named[b])
        return True if a == b else False if differ else None

    drawn = rng.permutation(len(usable))[: MAX_DRAWS * n_questions]
    pairs: list[tuple[int, int]] = []
    answers: list[bool | None] = []
    while len(pairs) < len(drawn) and (wanted := n_questions - answers.count(None)):
        rows = drawn[len(pairs) :][:wanted]
        neighbors = nearest(space, rows, n_neighbors)
        chosen = neighbors[np.arange(len(rows)), rng.integers(neighbors.shape[1], size=len(rows))]
        batch = usable[np.column_stack([rows, chosen])]
        pairs += map(tuple, batch.tolist())
        answers += [implied(a, b) for a, b in evidence.chunklet_of(batch).tolist()]
    return PurityCheck(tuple(pairs), tuple(answers), n_neighbors)


def accuracy_check(model: Model, n_questions: int, draw: int) -> AccuracyCheck:
    grouping = model.grouping
    rows = _stream(model, n_questions, draw).permutation(_usable(model, 1))[
        : MAX_DRAWS * n_questions
    ]
    known = grouping.origin[rows] != Origin.PREDICTED
    rows = rows[: np.searchsorted(np.cumsum(~known), n_questions) + 1]
    implied = tuple(True if each else None for each in known[: len(rows)])
    labels = tuple(grouping.labels[rows].tolist())
    return AccuracyCheck(tuple(rows.tolist()), labels, implied, grouping.groups)


def _stream(model: Model, n_questions: int, draw: int) -> np.random.Generator:
    """A check after further edits draws a fresh sample."""
    if n_questions < 1:
        raise ValueError(f"n_questions must be 1 or more, not {n_questions}.")
    return np.random.default_rng([model.settings.seed, 17, len(model.evidence.ledger.edits), draw])


def _usable(model: Model, n_neighbors: int) -> Ints:
    if n_neighbors < 1:
        raise ValueError(f"n_neighbors must be 1 or more, not {n_neighbors}.")
    rows = np.arange(len(model.views.X))
    return rows[~model.evidence.ledger.is_aside(rows)]
