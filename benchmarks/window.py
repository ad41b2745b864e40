"""How quickly the real window follows links and answers, and what its other features take."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from driver import Driver, live_loop, ms, print_table, scratch_folder, watch_memory, write_generated
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from iserca.edits import Link


def other_features(driver: Driver, folder: Path) -> dict[str, str]:
    workspace, flows = driver.workspace, driver.window.flows
    view, session, browser = workspace.maps.view, workspace.session, workspace.browser
    half = QPolygonF(QRectF(QPointF(), QPointF(view.width() / 2, view.height())))
    took = {}

    def time_to_new_groups(act) -> float:
        driver.rest()
        old = session.grouping
        return driver.seconds(act, lambda: session.grouping is not old)

    took["Lasso half the map, to its rows"] = driver.seconds(
        lambda: session.select(view.rows_within(half)), lambda: browser.verdicts.is_lasso
    )
    took["Confirm the lasso, to saved"] = driver.seconds(browser.verdicts.accept, lambda: True)
    took["Undo, to new labels"] = time_to_new_groups(session.undo)
    took["Save one link"] = driver.seconds(lambda: session.apply(Link(0, 1, False)), lambda: True)
    session.undo()
    took["Rank the columns"] = driver.seconds(
        lambda: workspace.tabs.setCurrentWidget(workspace.columns),
        lambda: workspace.columns.is_current,
    )
    workspace.tabs.setCurrentIndex(0)
    labels = folder / "labels.parquet"
    took["Export labels to Parquet"] = driver.seconds(
        lambda: flows.exporting.export_labels(labels), labels.exists
    )
    project = folder / "saved.iserca"
    took["Save As"] = driver.seconds(lambda: session.save_as(project), lambda: True)
    driver.rest()
    driver.window.close_project()
    took["Reopen, to the map"] = driver.seconds(lambda: driver.open(project), lambda: True)
    return {f"{name} (ms)": ms(seconds) for name, seconds in took.items()}


def against_pyqtgraph(driver: Driver) -> dict[str, str]:
    """Our whole frame, beside pyqtgraph's `setData` alone with the same colored points."""
    view = driver.workspace.maps.view
    driver.rest()
    (x, y), colors = view.motion.target, view.points.coloring
    brushes = np.array([pg.mkBrush(color) for color in colors.palette])[colors.codes]
    item = pg.ScatterPlotItem(pen=None, size=3)
    ours = min(
        driver.seconds(lambda: (view.motion.finish(), view.repaint()), lambda: True)
        for _ in range(9)
    )
    theirs = min(
        driver.seconds(lambda: item.setData(x=x, y=y, brush=brushes), lambda: True)
        for _ in range(3)
    )
    return {"Frame / `ScatterPlotItem.setData` (ms)": f"{ms(ours, theirs)} ({theirs / ours:.0f}×)"}


def measure(path: Path) -> dict[str, str]:
    with scratch_folder() as folder:
        peak, driver = watch_memory(), Driver()
        opening = driver.seconds(lambda: driver.open(path), lambda: True)
        classes = np.load(path)["y"]
        figures = {"Open, to the map (ms)": ms(opening)} | live_loop(driver, classes)
        figures["Peak memory until here, all processes (MB)"] = f"{peak():,.0f}"
        figures |= other_features(driver, folder)
        figures["Peak memory with those too (MB)"] = f"{peak():,.0f}"
        figures |= against_pyqtgraph(driver)
        driver.window.close()
        command = ["apply", folder / "saved.iserca", path, "--out", folder / "applied.parquet"]
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "iserca_app", *command], check=True, capture_output=True
        )
        return figures | {"`iserca apply`, whole command (ms)": ms(time.perf_counter() - began)}


def time_to_window() -> float:
    code = """
import os
from iserca_app import cli, launch
launch.QApplication.exec = lambda app: (app.processEvents(), print(flush=True))
cli.main([])
"""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[2000, 100_000, 1_000_000])
    parser.add_argument("--data", type=Path, help="a folder of NPZ files with X and y")
    args = parser.parse_args()
    results = {}
    with scratch_folder() as folder:
        print(f"Command to window: {ms(np.median([time_to_window() for _ in range(5)]))} ms\n")
        paths = sorted(args.data.glob("*.npz")) if args.data else []
        for n_rows in [] if args.data else args.rows:
            paths.append(folder / f"{n_rows:,} rows.npz")
            write_generated(paths[-1], n_rows)
        for path in paths:  # each in a process of its own, so that its memory is its own
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                results[path.stem] = pool.submit(measure, path).result()
    print_table(results)


if __name__ == "__main__":
    main()
