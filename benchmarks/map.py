"""How quickly the neighbor map follows a link in the real window, beside a fresh openTSNE run."""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil
from driver import Driver, ms, print_table, scratch_folder, write_generated
from openTSNE import TSNE

from iserca import neighbor_purity
from iserca.saved import open_project
from iserca.spaces import Space

N_LINKS = 4
MOST_FOR_PEER = 20_000  # rows; openTSNE takes many minutes on a million


def measure(driver: Driver, path: Path) -> dict[str, str]:
    classes, rng = np.load(path)["y"], np.random.default_rng(0)
    driver.window.opening.open_path(path)
    driver.until(lambda: driver.window.workspace)
    stored = time.perf_counter()  # the features are, and the learner starts
    driver.watch_map()
    first_map = time.perf_counter() - stored
    driver.workspace.maps.show_space(Space.NEIGHBORS)
    driver.rest()
    driver.frames.clear()
    worker, timings = psutil.Process(driver.window.live.pid), []
    for n in range(N_LINKS):
        driver.rest()
        used = sum(worker.cpu_times()[:2])
        timings.append([*driver.draw_link(classes, rng, n % 2), sum(worker.cpu_times()[:2]) - used])
    first, settled, busy = np.transpose(timings)
    session = driver.workspace.session
    points = session.result.layouts[Space.NEIGHBORS].points
    figures = {
        "Features to first map (ms)": ms(first_map),
        "Link to first redraw, median / worst (ms)": ms(np.median(first), max(first)),
        "Link to settled, median / worst (ms)": ms(np.median(settled), max(settled)),
        "The worker's processor time until then, median (ms)": ms(np.median(busy)),
        "Frame, median / 95th percentile (ms)": ms(*np.quantile(driver.frames, [0.5, 0.95])),
        "Rows with a place of their own": f"{len(np.unique(points.view(np.int64))):,}",
    }
    peer = dict.fromkeys(("Fresh openTSNE (ms)", "Its time over ours, to redraw / to settled"), "")
    peer["Purity of the space / our map / openTSNE's"] = ""
    if len(classes) <= MOST_FOR_PEER:
        space = open_project(session.project.path).labeler.space()
        began = time.perf_counter()
        theirs = np.array(TSNE(random_state=0).fit(space))
        took = time.perf_counter() - began
        ratios = f"{took / np.median(first):.0f}× / {took / np.median(settled):.0f}×"
        purities = " / ".join(
            f"{neighbor_purity(each, classes):.3f}" for each in (space, points, theirs)
        )
        peer = dict(zip(peer, (ms(took), ratios, purities), strict=True))
    driver.window.close_project()
    return figures | peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[3000, 1_000_000])
    parser.add_argument("--data", type=Path, nargs="*", default=[], help="NPZ files with X and y")
    args = parser.parse_args()
    with scratch_folder() as folder:
        driver, paths = Driver(), args.data
        for n_rows in args.rows:
            paths.append(folder / f"{n_rows:,} rows.npz")
            write_generated(paths[-1], n_rows, *((150, 50) if n_rows <= MOST_FOR_PEER else ()))
        print_table({path.stem: measure(driver, path) for path in paths})
        driver.window.close()


if __name__ == "__main__":
    main()
