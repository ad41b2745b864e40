"""How well the best-ranked columns classify, from four labels a class, and how fast they rank."""

import argparse
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from iserca import LocalDiscriminativeSelector
from iserca.study.faces import draw_faces

BUDGETS = (10, 25, 50)
SEEDS = range(3)
LABELS_A_CLASS = 4


def supervised(score):
    return lambda X, y: score(scale(X)[y >= 0], y[y >= 0])


RANKERS = {
    "F-score": supervised(lambda X, y: np.nan_to_num(f_classif(X, y)[0])),
    "Logistic weights": supervised(
        lambda X, y: np.linalg.norm(LogisticRegression(max_iter=300).fit(X, y).coef_, axis=0)
    ),
    "Extra trees": supervised(
        lambda X, y: ExtraTreesClassifier(500, random_state=0).fit(X, y).feature_importances_
    ),
    "Ours, local term off": lambda X, y: (
        LocalDiscriminativeSelector(n_neighbors=0).fit(X, y).scores_
    ),
    "Ours": lambda X, y: LocalDiscriminativeSelector().fit(X, y).scores_,
}


def load_sets(folder: Path | None) -> list:
    if folder:
        files = map(np.load, sorted(folder.glob("*.npz")))
        return [(file["X"].astype(float), file["y"]) for file in files]
    (wine, cultivar), faces = load_wine(return_X_y=True), draw_faces()
    noisy = np.c_[wine, np.random.default_rng(0).normal(size=(len(wine), 200))]
    pixels = faces.pictures.reshape(len(faces.pictures), -1).astype(float)
    return [load_digits(return_X_y=True), (noisy, cultivar), (pixels, faces.expression)]


def few_labels(y, seed: int):
    """At most half of a class is labeled, so that some rows are left to score."""
    partial, order = np.full(len(y), -1), np.random.default_rng(seed).permutation(len(y))
    for code, label in enumerate(np.unique(y)):
        members = order[y[order] == label]
        partial[members[: min(LABELS_A_CLASS, (len(members) + 1) // 2)]] = code
    return partial


def accuracies(rank, X, y, seed: int) -> list[float]:
    """Of the nearest labeled row, on the unlabeled ones."""
    partial = few_labels(y, seed)
    known, order = partial >= 0, np.argsort(-rank(X, partial), kind="stable")
    spaces = (scale(X[:, order[:budget]]) for budget in BUDGETS)
    return [
        KNeighborsClassifier(1).fit(Z[known], y[known]).score(Z[~known], y[~known]) for Z in spaces
    ]


def cost(n_rows: int, n_columns: int) -> str:
    y = np.arange(n_rows) % 10
    X = np.random.default_rng(0).standard_normal((n_rows, n_columns), np.float32)
    X[np.arange(n_rows), y] += 4
    partial = few_labels(y, 0)
    tracemalloc.start()
    start = time.process_time()
    RANKERS["Ours"](X, partial)
    taken, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"| {n_rows:,} × {n_columns:,} | {taken:.2f} s | {peak / 1e6:.0f} MB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NPZ files with X and y")
    sets = load_sets(parser.parse_args().data)
    warnings.simplefilter("ignore")  # the F-score complains of constant columns
    with threadpool_limits(1):
        print("| Ranking | 10 columns | 25 | 50 |\n|---|---|---|---|")
        for name, rank in RANKERS.items():
            found = [accuracies(rank, X, y, seed) for X, y in sets for seed in SEEDS]
            print(
                f"| {name} | " + " | ".join(f"{one:.3f}" for one in np.mean(found, axis=0)) + " |"
            )
        print("\n| Size | Time | Memory beside X |\n|---|---|---|")
        for size in ((400, 10_000), (100_000, 100), (1_000_000, 50)):
            print(cost(*size))


if __name__ == "__main__":
    main()
