"""Whether a quality check and the status line tell the truth, and what an audit finds.

Give an NPZ file with embeddings X and classes y. 5% of the given labels are made wrong at random.
"""

import argparse
from pathlib import Path

import numpy as np

from iserca import Labeler
from iserca.edits import Batch, Confirm
from iserca.evaluation.progress import review_progress
from iserca.exchange.audit import suspects

N_CHECKS, N_QUESTIONS, WRONG_SHARE = 1000, 50, 0.05


def labeled(X: np.ndarray, y: np.ndarray, share: float) -> tuple[Labeler, np.ndarray]:
    """A Labeler with this share of the rows given, and the rows that are given wrong."""
    rng, n_kinds = np.random.default_rng(0), y.max() + 1
    rows, given = rng.permutation(len(y))[: int(share * len(y))], y.copy()
    wrong = rows[: int(WRONG_SHARE * len(rows))]
    given[wrong] = (y[wrong] + rng.integers(1, n_kinds, len(wrong))) % n_kinds
    labeler = Labeler(X, scale="common")
    sets = (Confirm(rows[given[rows] == kind], str(kind)) for kind in np.unique(given[rows]))
    labeler.apply(Batch(tuple(sets)))
    return labeler, wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    arrays = np.load(parser.parse_args().file)
    X, y = arrays["X"].astype(np.float32), np.unique(arrays["y"], return_inverse=True)[1]

    labeler, _ = labeled(X, y, 1 / 3)
    is_right, is_given = labeler.names() == y.astype(str), labeler.annotations.group_of >= 0
    checks = [labeler.check_accuracy(N_QUESTIONS, seed) for seed in range(N_CHECKS)]
    results = [check.result([str(y[row]) for row in check.questions]) for check in checks]
    print("| Labels | Truly right | Mean of the checks | Intervals that cover |\n|---|---|---|---|")
    for name, true, found in (
        ("Predicted", is_right[~is_given].mean(), [each.of(given=False) for each in results]),
        ("Given", is_right[is_given].mean(), [each.of(given=True) for each in results]),
        ("All", is_right.mean(), [each.overall for each in results]),
    ):
        mean = np.mean([each.value for each in found])
        covers = np.mean([each.low <= true <= each.high for each in found])
        print(f"| {name} | {true:.1%} | {mean:.1%} | {covers:.1%} |")
    print("\nThe status line:", review_progress(labeler.annotations, labeler.grouping()).text)

    labeler, wrong = labeled(X, y, 1)
    order = suspects(labeler.grouping())[0]
    for n_read in (len(wrong), 2 * len(wrong)):
        found = np.isin(order[:n_read], wrong).sum()
        print(f"An audit's first {n_read} rows hold {found} of the {len(wrong)} wrong labels.")


if __name__ == "__main__":
    main()
