"""How good the labels are after some yes-or-no answers, and how honest the estimates are."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, confusion_matrix
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from iserca import Labeler, neighbor_purity
from iserca.snapshot import Origin

BUDGETS = (25, 50, 100, 200)
SLIP_RATES = (0.0, 0.05)
CALIBRATED_AT = 50
BANDS = (0.0, 0.5, 0.7, 0.9, 1.0)


def iserca(X, ask, seed) -> Iterator[Callable]:
    """After each answer, yields a function that gives the labels."""
    labeler = Labeler(X, random_state=seed)
    while True:
        if pair := labeler.suggest():
            labeler.answer(*pair, same=ask(*pair))
        yield labeler.labels


def margin_sampling(classifier, X, ask, seed) -> Iterator[Callable]:
    """Compares the row with the smallest margin to each group in turn, likeliest first."""
    X = PCA(min(50, *X.shape), random_state=0).fit_transform(StandardScaler().fit_transform(X))
    rng = np.random.default_rng(seed)
    placed = {int(rng.integers(len(X))): 0}
    leaders = list(placed)

    def labels(chances):
        predicted = chances.argmax(axis=1)
        predicted[list(placed)] = list(placed.values())
        return predicted

    while True:
        chances = np.ones((len(X), 1))
        if len(leaders) > 1:
            chances = classifier.fit(X[list(placed)], list(placed.values())).predict_proba(X)
        ranked = np.sort(np.column_stack([np.zeros(len(X)), chances]), axis=1)
        margins = ranked[:, -1] - ranked[:, -2] + 1e-9 * rng.random(len(X))
        margins[list(placed)] = np.inf
        row = int(margins.argmin())
        untried = [] if row in placed else np.argsort(-chances[row]).tolist()
        while row not in placed:
            group = untried.pop(0)
            if ask(row, leaders[group]):
                placed[row] = group
            elif untried:
                yield partial(labels, chances)
            else:
                placed[row] = len(leaders)
                leaders.append(row)
        yield partial(labels, chances)


METHODS = {
    "ISERCA": iserca,
    "Margin sampling, logistic regression": partial(
        margin_sampling, LogisticRegression(max_iter=500)
    ),
    "Margin sampling, extra trees": partial(
        margin_sampling, ExtraTreesClassifier(40, random_state=0)
    ),
}


def agreement(method, X, y, slip_rate, seed):
    rng = np.random.default_rng(seed)
    run = method(X, lambda a, b: bool(y[a] == y[b]) != (rng.random() < slip_rate), seed)
    steps = zip(range(1, max(BUDGETS) + 1), run, strict=False)
    return [adjusted_rand_score(y, labels()) for asked, labels in steps if asked in BUDGETS]


def calibration(X, y, seed):
    """The estimated purity's error, and each predicted row's confidence and whether it is right."""
    labeler = Labeler(X, random_state=seed)
    while len(labeler.edits) < CALIBRATED_AT and (pair := labeler.suggest()):
        labeler.answer(*pair, same=y[pair[0]] == y[pair[1]])
    labels = np.unique(labeler.labels(), return_inverse=True)[1]
    classes = linear_sum_assignment(confusion_matrix(labels, y), maximize=True)[1]
    predicted = labeler.grouping().origin == Origin.PREDICTED
    error = labeler.estimated_purity() - neighbor_purity(labeler.space(), y)
    return error, labeler.confidence()[predicted], (classes[labels] == y)[predicted]


def load(folder):
    if folder is None:
        names = ("iris", "wine", "breast_cancer", "digits")
        return [getattr(datasets, f"load_{name}")(return_X_y=True) for name in names]
    files = map(np.load, sorted(folder.glob("*.npz")))
    return [(file["X"], np.unique(file["y"], return_inverse=True)[1]) for file in files]


def print_row(*cells):
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NPZ files that hold X and y")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    threadpool_limits(1)
    warnings.filterwarnings(
        "ignore", "The number of unique classes"
    )  # the peers start with few rows
    runs = [(X, y, seed) for X, y in load(args.data) for seed in range(args.seeds)]

    print_row("Adjusted Rand index", "Wrong answers", *(f"{n} answers" for n in BUDGETS))
    print_row(*["---"] * (2 + len(BUDGETS)))
    for rate in SLIP_RATES:
        for name, method in METHODS.items():
            scores = np.mean([agreement(method, X, y, rate, seed) for X, y, seed in runs], axis=0)
            print_row(name, f"{rate:.0%}", *scores.tolist())

    errors, confidence, right = zip(*(calibration(*run) for run in runs), strict=True)
    confidence, right = np.concatenate(confidence), np.concatenate(right)
    print()
    print_row(f"Confidence after {CALIBRATED_AT} answers", "Share of rows", "Mean", "Right")
    print_row(*["---"] * 4)
    for low, high in pairwise(BANDS):
        if (band := (low < confidence) & (confidence <= high)).any():
            means = (float(each.mean()) for each in (band, confidence[band], right[band]))
            print_row(f"{low} to {high}", *means)
    print(f"\nEstimated purity is off by {np.abs(errors).mean():.3f} on average", end=", ")
    print(f"and by {np.abs(errors).max():.3f} at worst.")


if __name__ == "__main__":
    main()
