"""The views that are learned from links. They are slow to fit, so they lag a little behind."""

from dataclasses import replace

import numpy as np

from iserca.arrays import Floats, Ints
from iserca.edits import Batch, Edit, Settings, Setup, Unsure
from iserca.labeling.belief import believe
from iserca.labeling.clusters import consensus
from iserca.labeling.evidence import Evidence
from iserca.labeling.graph import neighbor_graph
from iserca.labeling.relevance import WIDTH, column_contrasts, column_weights
from iserca.labeling.views import Space, View, Views
from iserca.metric.chunklets import find_chunklets
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import iterate
from iserca.metric.sample import Sample

REFIT_GROWTH = 1.12  # the views are refitted whenever the answers have grown by this
SET_WORTH = 10  # answers that an edit of many rows counts as
SCATTERED = 0.08  # with this share of links begun at two fresh rows, they were drawn, not asked
DRAWING, MAX_PROMPT = 0.25, 120  # with this share, each of the first links is learned at once
STILL_DRAWING = 2  # edits after the last such link; then the user answers, and must not wait
SKETCH_SHARE = 3.0  # few drawn links can weigh no views, so their clusters start ahead
FEW_AXES = 4  # mixtures on the leading axes alone are not misled by the others
MIN_ROWS = 4
MAX_ROWS, MAX_COLUMNS, MAX_AXES = 250, 2048, 100  # keep a refit within the wait for a question


def worth(edit: Edit) -> int:
    """About how many answers an edit stands for."""
    match edit:
        case Batch(edits):
            return sum(map(worth, edits))
        case Setup() | Unsure():
            return 0
        case _:
            return min(SET_WORTH, len(getattr(edit, "rows", [edit])))


def edits_to_teach(worths: list[int], fresh_starts: list[int]) -> int:
    """How many edits to fit on, given running totals over the first 0, 1, 2, ... of them.

    It depends on the edits alone, so undo, redo and reopening meet the same views.
    """
    prompt = last = 0
    if worths[-1] <= min(MAX_PROMPT, fresh_starts[-1] / DRAWING):
        prompt = min(len(worths) - 1, fresh_starts.index(fresh_starts[-1]) + STILL_DRAWING)
    while (following := int(last * REFIT_GROWTH) + 1) <= worths[-1]:
        last = following
    return max(prompt, int(np.searchsorted(worths, last)))


def teach(views: Views, sample: Sample, evidence: Evidence, settings: Settings) -> Views:
    """The starting views, with those that the evidence allows to learn."""
    rng = np.random.default_rng([settings.seed, 11])
    n_links = len(evidence.must) + len(evidence.cannot) + len(evidence.ties)
    if n_links and evidence.ledger.n_fresh_starts >= max(2, SCATTERED * n_links):
        return _from_drawn_links(views, sample, evidence, settings, rng)
    if len(evidence.rows) < MIN_ROWS:
        return views
    belief = believe(views, evidence, evidence.rows[:0], settings.n_groups)
    kept = rng.permutation(len(belief.groups))[:MAX_ROWS]
    return _from_groups(views, belief.teachers.rows[kept], belief.hints()[kept])


def _from_groups(views: Views, rows: Ints, groups: Floats) -> Views:
    """Weigh the columns in two ways: jointly, and each by how well it alone splits the groups."""
    mean, landmarks = views.standard.map.mean, views.X[views.landmarks]
    points = ((views.X[rows] - mean) * views.gain).astype(np.float32)
    contrasts = column_contrasts(points, groups)
    columns = np.sort(np.argsort(-contrasts, kind="stable")[:MAX_COLUMNS])
    widening = (len(mean) / len(columns)) ** 0.5
    points = points[:, columns] * widening

    def weighted(weights: Floats) -> Space:
        axes = np.eye(len(columns))
        if len(columns) > MAX_AXES:  # only the span of the linked rows bears on a prediction
            spanning = ((points - points.mean(axis=0)) * weights).astype(np.float64)
            lengths, mixes = np.linalg.eigh(spanning @ spanning.T)
            floor = 1e-9 * lengths[-1] + 1e-30
            axes = ((mixes / np.sqrt(np.maximum(lengths, floor))).T @ spanning)[-MAX_AXES:]
        components = np.zeros((len(axes), len(mean)))
        components[:, columns] = axes * weights * views.gain[columns] * widening
        linear_map = LinearMap(mean, components)
        return Space(linear_map, linear_map.apply(landmarks).astype(np.float32))

    jointly = weighted(column_weights(points, groups))
    singly = weighted(contrasts[columns] + 1e-6).unit()
    return replace(views, learned=(View(jointly, WIDTH), View(jointly), View(singly, WIDTH)))


def _from_drawn_links(
    views: Views, sample: Sample, evidence: Evidence, settings: Settings, rng: np.random.Generator
) -> Views:
    """Drawn links name no groups to weigh columns by. ISERCA needs none, and clusters follow."""
    links = evidence.links()
    *_, last = iterate(sample, links, Settings(n_groups=settings.n_groups, seed=settings.seed))
    space = Space(last.map, last.map.apply(views.X[views.landmarks])).unit()
    chunklets = find_chunklets(links, rng)
    rows = np.append(chunklets.rows, np.setdiff1d(views.landmarks, chunklets.rows))
    points = space.place(views.X[rows])
    along = neighbor_graph(points, rng).embedding(damping=0.05)
    spaces = [points, points[:, :FEW_AXES], along, views.seen(views.along, rows)]
    chances = consensus(spaces, chunklets, settings.n_groups, rng)
    order = np.argsort(rows)
    chances = chances[order[np.isin(rows[order], views.landmarks)]]
    sketch = View(space, embedding=chances, share=SKETCH_SHARE)
    return replace(views, learned=(View(space, WIDTH), View(space)), sketch=sketch)
