"""How long the Labeler makes a person wait, in CPU time on one core, on generated embeddings.

The peers are timed too if they are installed: pip install scikit-activeml cleanlab
"""

import argparse
import resource
import time
from importlib.util import find_spec

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

from iserca import Labeler
from iserca.edits import Confirm, Link


def embeddings(n_rows, n_groups, n_columns):
    rng = np.random.default_rng(0)
    y = rng.permutation(n_rows) % n_groups
    X = rng.standard_normal((n_rows, 64), np.float32)
    X += rng.standard_normal((n_groups, 64), np.float32)[y]
    X = X @ rng.standard_normal((64, n_columns), np.float32)
    X += 4 * rng.standard_normal(X.shape, np.float32)
    return X / np.linalg.norm(X, axis=1, keepdims=True), y


def milliseconds(work, *args):
    start = time.process_time()
    work(*args)
    return 1000 * (time.process_time() - start)


def show(what, *values):
    print(f"| {what} |", " / ".join(f"{value:,.0f}" for value in values), "|", flush=True)


def after(X, edits):
    labeler = Labeler(X, scale="common")
    for edit in edits:
        labeler.apply(edit)
    return labeler


def in_bulk(y):
    return [Confirm(np.flatnonzero(y == kind), str(kind)) for kind in np.unique(y)]


def waits(labeler, y, count, by_name):
    """The median and the longest time from an edit to the next question."""

    def name():
        row = labeler.next_row()
        labeler.apply(Confirm([row], str(y[row])))
        labeler.next_row()

    def answer():
        a, b = labeler.suggest()
        labeler.answer(a, b, y[a] == y[b])
        labeler.suggest()

    (labeler.next_row if by_name else labeler.suggest)()
    times = [milliseconds(name if by_name else answer) for _ in range(count)]
    return np.median(times), max(times)


def many_kinds():
    X, y = embeddings(3000, 150, 384)
    names = [Confirm([row], str(y[row])) for row in range(2000)]
    labeler = after(X, names[:1060])  # the slow parts are refitted once in the next 60 edits
    show("3,000 rows, 150 groups, 1,100 labels: next row", *waits(labeler, y, 60, True))
    show("The same: next pair", *waits(labeler, y, 9, False))
    show("The same: all labels", milliseconds(labeler.grouping))
    show(
        "The same: undo, to the next row",
        milliseconds(lambda: labeler.undo() or labeler.next_row()),
    )
    if find_spec("skactiveml"):
        from skactiveml.pool import MaxHerding

        known = np.where(np.arange(len(y)) < 1100, y, np.nan)
        show(
            "The same: MaxHerding's next row",
            min(milliseconds(MaxHerding().query, X, known) for _ in range(3)),
        )
    show(
        "Reopen with 2,000 edits, to the next row", milliseconds(lambda: after(X, names).next_row())
    )

    given = np.where(np.arange(len(y)) % 10, y, (y + 1) % 150)
    show(
        "Suspects among 3,000 labels, from cold",
        milliseconds(lambda: after(X, in_bulk(given)).suspicion()),
    )
    if find_spec("cleanlab"):
        from cleanlab.rank import get_label_quality_scores

        def cleanlab():
            model = LogisticRegression(C=30, max_iter=300)
            get_label_quality_scores(
                given, cross_val_predict(model, X, given, method="predict_proba")
            )

        show("The same: cleanlab, on five folds of logistic regression", milliseconds(cleanlab))


def many_rows():
    X, y = embeddings(100_000, 500, 128)
    labeler = after(X, in_bulk(y[:50_000]))
    show("100,000 rows, 500 groups, 50,000 labels: next row", *waits(labeler, y, 9, True))
    show("The same: all labels, from cold", milliseconds(labeler.grouping))
    show("The same: groups predicted (count)", len(set(labeler.labels()[50_000:])))

    (X, y), rng = embeddings(100_000, 10, 128), np.random.default_rng(1)
    pairs = rng.choice(20_000, (30_000, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    same = (y[pairs[:, 0]] == y[pairs[:, 1]]) != (rng.random(len(pairs)) < 0.02)
    labeler = after(X, map(Link, *pairs.T.tolist(), same.tolist()))
    show(
        "100,000 rows, 30,000 links of which 2% are wrong: next pair", *waits(labeler, y, 9, False)
    )
    show(
        "Peak memory of the process (MB)", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="leave out the 100,000 rows")
    threadpool_limits(1)
    is_small = parser.parse_args().small
    print("| | Milliseconds (median / worst) |\n|---|---|")
    many_kinds()
    if not is_small:
        many_rows()


if __name__ == "__main__":
    main()
