"""The learner's speed beside one scikit-learn mixture, and how it grows with the rows."""

import argparse
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from iserca import ISERCA
from iserca.edits import Settings
from iserca.links import Links
from iserca.metric.loop import iterate, prepare
from iserca.study.experiment import draw_pairs

REPEATS = 5


def seconds(work) -> float:
    """The median processor time of `work(seed)`, which a busy machine disturbs least."""
    times = []
    for seed in range(REPEATS):
        start = time.process_time()
        work(seed)
        times.append(time.process_time() - start)
    return float(np.median(times))


def draw_links(y, count: int = 30) -> Links:
    rng = np.random.default_rng(0)
    return Links(*(draw_pairs(y, 2 * count / len(y), same, rng) for same in (True, False)))


def fit(X, links: Links, seed: int) -> None:
    ISERCA(random_state=seed).fit(X, must_link=links.must, cannot_link=links.cannot)


def beside_a_mixture(name: str, X, y) -> None:
    ours = seconds(partial(fit, X, draw_links(y)))
    Z, n_classes = scale(X), len(np.unique(y))
    theirs = seconds(lambda seed: GaussianMixture(n_classes, random_state=seed).fit(Z))
    shape = f"{len(X):,} × {X.shape[1]}"
    print(
        f"| {name} | {shape} | {ours * 1e3:.0f} ms | {theirs * 1e3:.0f} ms | {theirs / ours:.1f} |"
    )


def at_size(n_rows: int, n_columns: int, n_links: int, n_groups: int = 5) -> None:
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_groups
    X = rng.standard_normal((n_rows, n_columns), np.float32)
    X += rng.standard_normal((n_groups, n_columns), np.float32)[y]
    links, sample = draw_links(y, n_links), prepare(X)
    times = [
        seconds(lambda seed: next(iterate(sample, links, Settings(seed=seed)))),
        seconds(lambda seed: list(iterate(sample, links, Settings(seed=seed)))),
        seconds(partial(fit, X, links)),
    ]
    tracemalloc.start()
    fit(X, links, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    cells = " | ".join(f"{one * 1e3:.0f} ms" for one in times)
    print(f"| {n_rows:,} × {n_columns} | {n_links}+{n_links} | {cells} | {peak / 1e6:.0f} MB |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NPZ files with X and y")
    folder = parser.parse_args().data
    sets = {"digits": load_digits(return_X_y=True)}
    if folder:
        for path in sorted(folder.glob("*.npz")):
            with np.load(path) as file:
                sets[path.stem] = file["X"].astype(float), file["y"]
    else:
        sets["generated"] = make_classification(
            20_000, 16, n_informative=12, n_classes=26, random_state=0
        )
    with threadpool_limits(1):
        print("| Set | Size | ISERCA, 30+30 links | One GaussianMixture | Times faster |")
        print("|---|---|---|---|---|")
        for name, (X, y) in sets.items():
            beside_a_mixture(name, X, y)
        print("\n| Size | Links | First step | Settled | Whole `fit` | Memory beside X |")
        print("|---|---|---|---|---|---|")
        for n_rows in (2_000, 10_000, 100_000, 1_000_000):
            at_size(n_rows, 50, 30)
        at_size(2_000, 784, 30)
        at_size(10_000, 50, 1000)
        at_size(3_000, 384, 1000, n_groups=150)


if __name__ == "__main__":
    main()
