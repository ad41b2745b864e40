"""How long the Labeler makes a person wait, on generated rows of 50 columns."""

import argparse
import time
import tracemalloc

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from iserca import Labeler
from iserca.edits import Batch, Confirm, Link

N_COLUMNS, N_ANSWERS = 50, 200


def clouds(n_rows, n_groups):
    rng = np.random.default_rng(0)
    y = rng.integers(n_groups, size=n_rows)
    X = rng.standard_normal((n_rows, N_COLUMNS), np.float32)
    X += 0.6 * rng.standard_normal((n_groups, N_COLUMNS), np.float32)[y]
    return X, y


def milliseconds(work, *args):
    start = time.perf_counter()
    work(*args)
    return 1000 * (time.perf_counter() - start)


def waits(labeler, y, count):
    def answer():
        a, b = labeler.suggest()
        labeler.answer(a, b, y[a] == y[b])
        labeler.suggest()

    return [milliseconds(answer) for _ in range(count)]


def reopen(X, edits):
    labeler = Labeler(X)
    for edit in edits:
        labeler.apply(edit)
    labeler.suggest()
    return labeler


def margin_question(X, y, known):
    """The peer: refit a logistic regression on the placed rows, and find the smallest margin."""
    chances = LogisticRegression(max_iter=500).fit(X[known], y[known]).predict_proba(X)
    return np.diff(np.partition(chances, -2)[:, -2:]).argmin()


def measure(n_rows):
    X, y = clouds(n_rows, 10)
    found = {"First question": milliseconds(reopen, X, [])}
    labeler = reopen(X, [])
    times = waits(labeler, y, N_ANSWERS)
    found["Answer to next question, median"] = np.median(times)
    found["Answer to next question, worst"] = max(times)
    found["Labels for all rows"] = milliseconds(labeler.grouping)
    known = labeler.grouping().linked
    peer = [milliseconds(margin_question, X, y, known) for _ in range(3)]
    found["Margin sampling's next question"] = np.median(peer)
    found["Confirm a tenth of the rows"] = milliseconds(
        labeler.apply, Confirm(np.flatnonzero(y == 0))
    )

    tracemalloc.start()
    reopen(X, labeler.edits).grouping()
    found["Peak memory beyond the data (MB)"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    rng = np.random.default_rng(1)
    pairs = [rng.choice(n_rows, 2, replace=False).tolist() for _ in range(2000)]
    links = [Link(a, b, bool(y[a] == y[b])) for a, b in pairs]
    found["Reopen with 2,000 links"] = milliseconds(reopen, X, links)
    found["Next question with 2,000 links"] = np.median(waits(reopen(X, links), y, 9))

    X, y = clouds(n_rows, 200)
    names = Batch(tuple(Confirm(np.flatnonzero(y == k)[:3], str(k)) for k in np.unique(y)))
    labeler = reopen(X, [names])
    found["Next question with 200 groups"] = np.median(waits(labeler, y, 9))
    found["Labels with 200 groups"] = milliseconds(labeler.grouping)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 100_000, 1_000_000])
    sizes = parser.parse_args().rows
    threadpool_limits(1)
    columns = [measure(n_rows) for n_rows in sizes]
    print("| Milliseconds |", " | ".join(f"{n_rows:,} rows" for n_rows in sizes), "|")
    print("|---" * (1 + len(sizes)) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:,.0f}" for column in columns), "|")


if __name__ == "__main__":
    main()
