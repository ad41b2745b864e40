"""How long the real window's browser takes to sort, filter and scroll, until it is repainted."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from driver import Driver, ms, print_table, scratch_folder

from iserca.browsing.listing import CONFIDENCE, LABEL, Order
from iserca.browsing.queues import Queue
from iserca.edits import Batch, Confirm, Role
from iserca.io.options import ReadOptions
from iserca_app.flows.opening import OpenRequest

N_GROUPS, N_WORDS = 100, 5000


def write_customers(path: Path, n_rows: int) -> np.ndarray:
    """Ten numbers that hold the groups, a category, and a distinct note of ten words."""
    rng = np.random.default_rng(0)
    kinds = rng.integers(N_GROUPS, size=n_rows)
    X = rng.standard_normal((10, n_rows)) + 2 * rng.standard_normal((10, N_GROUPS))[:, kinds]
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = pa.array(["the", *("".join(rng.choice(letters, 5)) for _ in range(N_WORDS - 1))])
    drawn = (words.take((rng.zipf(1.2, n_rows) - 1) % N_WORDS) for _ in range(10))
    columns = {f"x{at}": values.round(3) for at, values in enumerate(X)}
    columns["plan"] = rng.choice(["basic", "plus", "family"], n_rows)
    columns["note"] = pc.binary_join_element_wise(*drawn, " ")
    pq.write_table(pa.table(columns), path)
    return kinds


def measure(n_rows: int, clock: Callable[[], float]) -> dict[str, str]:
    with scratch_folder() as folder:
        kinds, driver = write_customers(path := folder / "customers.parquet", n_rows), Driver()
        roles = [*((f"x{at}", Role.FEATURE) for at in range(10)), ("note", Role.IGNORE)]
        driver.window.opening.open_path(path, OpenRequest(ReadOptions(roles=tuple(roles))))
        driver.until(lambda: driver.window.workspace)
        session, browser = driver.workspace.session, driver.workspace.browser
        named = (Confirm(np.flatnonzero(kinds == k)[:3], f"kind {k}") for k in range(N_GROUPS))
        session.apply(Batch(tuple(named)))
        driver.rest()
        bar, rng = browser.grid.verticalScrollBar(), np.random.default_rng(0)

        def search(query: str) -> None:
            browser.heading.search_box.setText(query)
            browser.heading.search_box.returnPressed.emit()

        acts = {
            "Sort by a number": lambda: browser.sort(Order("x0")),
            "Sort by a category": lambda: browser.sort(Order("plan")),
            "Sort by label": lambda: browser.sort(Order(LABEL, is_column=False)),
            "Sort by confidence": lambda: browser.sort(Order(CONFIDENCE, is_column=False)),
            "Filter by a condition": lambda: search("x1 > 0 and plan = basic"),
            "Filter by a common word": lambda: search("the"),
            "Filter by two words": lambda: search(
                "the " + session.dataset.cells([0], ["note"])[0][0].replace("the", "").split()[0]
            ),
            "Sort by a text": lambda: browser.sort(Order("note")),
            "Open a group": lambda: browser.show_scope(session.grouping.groups[0].key),
            "Open the least sure": lambda: browser.show_scope(Queue.LEAST_SURE),
            "Open a page to review": lambda: browser.show_scope(Queue.REVIEW),
            "Scroll to a random place": lambda: bar.setValue(int(rng.integers(bar.maximum()))),
            "Select all": lambda: browser.grid.choose(True),
        }
        figures = {}
        for name, act in acts.items():
            seconds = []
            for _ in range(3):
                browser.show_scope(Queue.ALL)
                driver.app.processEvents()
                began = clock()
                act()
                driver.app.processEvents()
                seconds.append(clock() - began)
            figures[f"{name}, first / again (ms)"] = ms(seconds[0], min(seconds[1:]))
        driver.window.close()
        return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    args = parser.parse_args()
    clock = time.thread_time if args.cpu_time else time.perf_counter
    print_table({f"{n_rows:,} rows": measure(n_rows, clock) for n_rows in args.rows})
