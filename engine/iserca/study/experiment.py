"""Section 4 of the paper: neighbor purity in several spaces, as more rows are linked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from iserca.arrays import Floats, Ints
from iserca.edits import Settings
from iserca.links import Links
from iserca.metric import baselines
from iserca.metric.loop import iterate
from iserca.metric.neighbors import nearest
from iserca.metric.sample import Sample, prepare
from iserca.progress import Progress, silent

RATIOS = (0.02, 0.08, 0.14, 0.20, 0.26)  # Table 1's shares of the rows that must-links touch
NEGATIVE_RATIO = 0.1
NEIGHBORS = (1, 7)
UNLEARNED = ("Original, raw", "Original, standardized", "PCA")
LEARNED = ("RCA", "ISERCA(1)", "ISERCA(3)", "Default")
SPACES = UNLEARNED + LEARNED
PCA_SHARE = 0.9  # of the variance; with every axis, PCA would only turn the standardized space
MOST_SCORED = 2000  # rows whose neighbors are looked up


@dataclass(frozen=True, eq=False)
class PurityRuns:
    """Purity by run, then along RATIOS, SPACES and NEIGHBORS."""

    purity: Floats

    def mean(self, space: str, n_neighbors: int) -> Floats:
        """At each ratio."""
        return np.asarray(self._runs(space, n_neighbors).mean(axis=0))

    def deviation(self, space: str, n_neighbors: int) -> Floats:
        """At each ratio, between runs."""
        return np.asarray(self._runs(space, n_neighbors).std(axis=0, ddof=1))

    def _runs(self, space: str, n_neighbors: int) -> Floats:
        return self.purity[:, :, SPACES.index(space), NEIGHBORS.index(n_neighbors)]


def draw_pairs(y: Ints, ratio: float, same: bool, rng: np.random.Generator) -> Ints:
    """Random pairs that share no row and together touch `ratio` of the rows, if that many exist."""
    wanted = max(1, round(ratio * len(y) / 2))
    waiting: dict[int, list[int]] = {}  # rows without a partner yet, by class
    pairs: list[tuple[int, int]] = []
    for row in rng.permutation(len(y)).tolist():
        label = int(y[row])
        match = next((one for one in waiting if waiting[one] and (one == label) == same), None)
        if match is None:
            waiting.setdefault(label, []).append(row)
            continue
        pairs.append((waiting[match].pop(), row))
        if len(pairs) == wanted:
            break
    return np.array(pairs, np.intp).reshape(-1, 2)


def run_experiment(
    X: Floats,
    y: Ints,
    *,
    scale: str = "columns",
    raw: Floats | None = None,
    n_runs: int = 20,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> PurityRuns:
    """Run through joblib's current backend. `raw` is `X` in its own units, if it was scaled."""
    y = np.unique(y, return_inverse=True)[1]
    if len(y) <= max(NEIGHBORS) or y.max() == 0 or np.bincount(y).max() < 2:
        raise ValueError(
            f"The experiment needs {max(NEIGHBORS) + 1} rows or more, at least two classes, "
            "and a class with two rows."
        )
    sample = prepare(X, scale, seed)
    explained = np.cumsum(sample.variances) / sample.variances.sum()
    unlearned = [
        _purity(X if raw is None else raw, y, sample),
        _purity(baselines.original(sample).apply(X), y, sample),
        _purity(baselines.principal(sample).apply(X, 1 + (explained < PCA_SHARE).sum()), y, sample),
    ]
    jobs = (delayed(_run)(X, y, scale, seed, run) for run in range(n_runs))
    runs = []
    progress("Running the experiment", 0)
    for learned in Parallel(n_jobs, return_as="generator")(jobs):
        runs.append([unlearned + at_ratio for at_ratio in learned])
        progress("Running the experiment", len(runs) / n_runs)
    return PurityRuns(np.array(runs))


def _run(X: Floats, y: Ints, scale: str, seed: int, run: int) -> list[list[list[float]]]:
    """One draw of links at each ratio, and the purity of each learned space."""
    sample, rng = prepare(X, scale, seed), np.random.default_rng([seed, run])
    return [
        [_purity(space, y, sample) for space in _learned(sample, y, ratio, rng)] for ratio in RATIOS
    ]


def _learned(sample: Sample, y: Ints, ratio: float, rng: np.random.Generator) -> Iterator[Floats]:
    """As in the paper, the published method is told the number of classes. The default is not."""
    links = Links(draw_pairs(y, ratio, True, rng), draw_pairs(y, NEGATIVE_RATIO, False, rng))
    seed = int(rng.integers(2**31))
    published = list(iterate(sample, links, Settings(True, int(y.max()) + 1, 3, seed)))
    *_, default = iterate(sample, links, Settings(seed=seed))
    for one in (
        baselines.plain_rca(sample, links),
        published[1].map,
        published[-1].map,
        default.map,
    ):
        yield one.apply(sample.X)


def _purity(space: Floats, y: Ints, sample: Sample) -> list[float]:
    rows = sample.landmarks[:MOST_SCORED]
    agrees = y[nearest(space, rows, max(NEIGHBORS))] == y[rows, None]
    return [float(agrees[:, :n].mean()) for n in NEIGHBORS]
