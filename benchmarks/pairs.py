"""Neighbor purity p(7) of rows that no link touches, after 10, 30 and 100 links of each kind.

metric-learn needs an older scikit-learn. To show its learners too, install it elsewhere,

    python -m venv peers
    peers/bin/pip install scikit-learn==1.5.2 "numpy<2" metric-learn==0.7.0

and pass `--peer-python peers/bin/python`.
"""

import argparse
import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize, scale

SEEDS = range(3)
MOST_AXES = 50  # peers get standardized leading axes, as a careful user would give them


def load_sets(folder: Path | None, embedded: bool = False) -> dict:
    if folder:
        files = {path.stem: np.load(path) for path in sorted(folder.glob("*.npz"))}
        sets = {name: (file["X"].astype(float), file["y"]) for name, file in files.items()}
        return {name: (normalize(X) if embedded else X, y) for name, (X, y) in sets.items()}
    names = ("iris", "wine", "breast_cancer", "digits")
    sets = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in names}
    (X, y), rng = sets["wine"], np.random.default_rng(0)
    noise = rng.normal(size=(len(X), 50))
    rival = noise[:, :20] + 2 * rng.normal(size=(4, 20))[rng.integers(4, size=len(X))]
    return sets | {
        "wine with noise": (np.c_[X, noise], y),
        "wine with a rival": (np.c_[X, rival], y),
    }


def draw(X, y, seed: int, on_mistakes: bool) -> tuple:
    """Three rows in ten to score, and must-links and cannot-links among the others."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(y))
    scored, others = order[: 3 * len(y) // 10], order[3 * len(y) // 10 :]
    if on_mistakes:
        near = NearestNeighbors(n_neighbors=7).fit(scale(X)[others]).kneighbors()[1]
        rows, neighbors = others.repeat(7), others[near].ravel()
        cannot = rng.permutation(np.c_[rows, neighbors][y[rows] != y[neighbors]])
        must = np.array([(row, rng.choice(others[y[others] == y[row]])) for row in cannot[:, 0]])
        return scored, must[must[:, 0] != must[:, 1]], cannot
    pairs = rng.permutation(np.unique(np.sort(rng.choice(others, (50_000, 2))), axis=0))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    same = y[pairs[:, 0]] == y[pairs[:, 1]]
    return scored, pairs[same], pairs[~same]


def unlearned(X, must=None, cannot=None):
    Z = scale(X)
    return PCA(min(MOST_AXES, np.linalg.matrix_rank(Z)), svd_solver="full").fit_transform(Z)


def our_learners(embedded: bool) -> dict:
    from iserca import ISERCA, RCA

    how = "common" if embedded else "columns"
    models = {
        "RCA": RCA(how),
        "ISERCA, published": ISERCA.published(scale=how),
        "ISERCA, links only": ISERCA(max_iter=0, scale=how),
        "ISERCA": ISERCA(scale=how),
    }
    return {"No learning": (lambda X, *_: X) if embedded else unlearned} | {
        name: lambda X, must, cannot, model=model: model.fit_transform(
            X, must_link=must, cannot_link=cannot
        )
        for name, model in models.items()
    }


def peer_learners() -> dict:
    from metric_learn import ITML, MMC

    def learner(model):
        def learn(X, must, cannot):
            Z, pairs = unlearned(X), np.vstack([must, cannot])
            signs = np.repeat([1, -1], [len(must), len(cannot)])
            usable = np.linalg.norm(Z[pairs[:, 0]] - Z[pairs[:, 1]], axis=1) > 1e-6
            return model.fit(Z[pairs[usable]], signs[usable]).transform(Z)

        return learn

    warnings.simplefilter("ignore")
    return {
        "metric-learn ITML": learner(ITML(max_iter=200, random_state=0)),
        # Without these caps, one fit on 50 columns takes minutes.
        "metric-learn MMC": learner(MMC(max_iter=30, max_proj=300, random_state=0)),
    }


def purities(learn, X, y, budgets, on_mistakes: bool) -> list[float]:
    """At each budget, over the seeds."""
    found = np.empty((len(SEEDS), len(budgets)))
    for seed in SEEDS:
        scored, must, cannot = draw(X, y, seed, on_mistakes)
        for at, budget in enumerate(budgets):
            space = learn(X, must[:budget], cannot[:budget])
            neighbors = NearestNeighbors(n_neighbors=7).fit(space).kneighbors()[1]
            found[seed, at] = (y[neighbors] == y[:, None])[scored].mean()
    return found.mean(axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="a folder of NPZ files with X and y")
    parser.add_argument("--links", type=int, nargs=3, default=(10, 30, 100), help="of each kind")
    parser.add_argument("--embedded", action="store_true", help="the rows are embeddings")
    parser.add_argument(
        "--on-mistakes",
        action="store_true",
        help="part a row from a neighbor of another class, and tie it to any row of its own",
    )
    parser.add_argument("--peer-python", help="an interpreter that has metric-learn")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    sets = load_sets(args.data, args.embedded)
    learners = peer_learners() if args.as_peer else our_learners(args.embedded)
    results = {
        name: [purities(learn, X, y, args.links, args.on_mistakes) for X, y in sets.values()]
        for name, learn in learners.items()
    }
    if args.as_peer:
        print(json.dumps(results))
        return
    if args.peer_python:
        command = [args.peer_python, __file__, "--as-peer", *sys.argv[1:]]
        results = json.loads(subprocess.check_output(command)) | results
    print("| Learner | {} links | {} | {} | Worst change on any set |".format(*args.links))
    print("|---|---|---|---|---|")
    for name, by_set in results.items():
        means = " | ".join(f"{one:.3f}" for one in np.mean(by_set, axis=0))
        print(f"| {name} | {means} | {np.subtract(by_set, results['No learning']).min():+.3f} |")


if __name__ == "__main__":
    main()
