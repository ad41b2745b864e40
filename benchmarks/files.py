"""Reading a CSV beside Arrow's bare call, and every other file job at three sizes."""

import argparse
import multiprocessing
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image
from pyarrow import csv

from iserca.data.opening import import_file
from iserca.data.project import Project
from iserca.edits import Confirm, Link
from iserca.exchange.export import export_labels
from iserca.exchange.labels import RowLabels
from iserca.io.reading import read
from iserca.saved import open_project

COLUMNS = 50
SIZES = (2_000, 100_000, 1_000_000)
ROWS_A_BLOCK = 50_000
PICTURES = 5_000


def write_csv(path: Path, n_rows: int, decimals: int = 6) -> None:
    """Five clusters; row i belongs to cluster i % 5."""
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(5, COLUMNS))
    schema = pa.schema([(f"m{at}", pa.float64()) for at in range(COLUMNS)])
    with csv.CSVWriter(path, schema) as writer:
        for start in range(0, n_rows, ROWS_A_BLOCK):
            rows = np.arange(start, min(start + ROWS_A_BLOCK, n_rows))
            block = (centers[rows % 5] + rng.normal(size=(len(rows), COLUMNS))).round(decimals)
            writer.write(pa.record_batch(list(block.T), schema=schema))


def seconds(work, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def beside_bare_call(folder: Path) -> None:
    print("| 200,000 by 50 CSV | `pyarrow.csv.read_csv` | ISERCA's `read` | Ratio |")
    print("|---|---|---|---|")
    for decimals in (6, 17):
        write_csv(path := folder / "read.csv", 200_000, decimals)
        turns = [
            (seconds(lambda: csv.read_csv(path)), seconds(lambda: read(path))) for _ in range(7)
        ]
        bare, ours = np.median(turns, axis=0)
        size = f"{decimals} decimals, {path.stat().st_size / 1e6:.0f} MB"
        print(f"| {size} | {bare:.2f} s | {ours:.2f} s | {ours / bare:.1f} |")


def peak_megabytes() -> float:
    """Of this process, on Linux."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1000 for line in lines if "VmHWM" in line), float("nan"))


def load(path: Path) -> tuple[Path, dict[str, str]]:
    start = time.perf_counter()
    project = import_file(path).path
    return project, {
        "Load into a project": f"{time.perf_counter() - start:.2f} s",
        "Peak memory of loading": f"{peak_megabytes():.0f} MB",
        "CSV size": f"{path.stat().st_size / 1e6:.0f} MB",
        "Project size": f"{project.stat().st_size / 1e6:.0f} MB",
    }


def browse(path: Path) -> dict[str, str]:
    reopen = seconds(lambda: Project.open(path, read_only=True).close(), 5)
    with Project.open(path) as project:
        dataset, rng = project.dataset, np.random.default_rng(0)
        sets = [Confirm(np.arange(at, 100, 5), f"kind {at}") for at in range(5)]
        project.save_edits(0, sets, 5)
        times = {
            "Reopen": reopen,
            "Save an edit": seconds(lambda: project.save_edits(5, [Link(0, 5, True)], 6), 21),
            "One row's 50 cells": seconds(
                lambda: dataset.cells([rng.integers(dataset.n_rows)]), 21
            ),
            "One column's numbers": seconds(lambda: dataset.numbers("m7"), 5),
            "All features": seconds(lambda: project.features(project.setup)),
        }
    return {name: f"{value * 1000:,.1f} ms" for name, value in times.items()}


def export(path: Path, folder: Path, n_rows: int) -> dict[str, str]:
    keys = np.arange(n_rows) % 5
    labels = RowLabels(
        keys, {key: f"kind {key}" for key in range(5)}, keys / 5, keys % 3, keys * 0, ["me"]
    )
    figures = {}
    for suffix in (".csv", ".parquet", ".jsonl", ".xlsx")[: 4 if n_rows <= 100_000 else 2]:
        took = seconds(partial(export_labels, path, folder / f"labels{suffix}", labels))
        figures[f"Export to {suffix}"] = f"{took:.2f} s"
    return figures


def apply(project: Path, path: Path, folder: Path) -> dict[str, str]:
    saved = open_project(project)
    took = seconds(lambda: saved.label_file(path, folder / "applied.csv"))
    return {"`apply`": f"{took:.2f} s", "Peak memory of `apply`": f"{peak_megabytes():.0f} MB"}


def alone(job, *arguments):
    """In a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def at_each_size(folder: Path, sizes: list[int]) -> None:
    columns, smallest = [], None
    for n_rows in sizes:
        write_csv(path := folder / "rows.csv", n_rows)
        project, figures = alone(load, path)
        smallest = smallest or project
        figures |= alone(browse, project) | alone(export, project, folder, n_rows)
        columns.append(figures | alone(apply, smallest, path, folder))
    print(f"| 50 columns | {' | '.join(f'{n_rows:,} rows' for n_rows in sizes)} |")
    print("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column.get(name, 'not run') for column in columns)} |")


def wide_table(folder: Path) -> None:
    X = np.random.default_rng(0).normal(size=(200, 20_000))
    names = ",".join(f"g{at}" for at in range(X.shape[1]))
    np.savetxt(path := folder / "wide.csv", X, "%.4f", ",", header=names, comments="")
    print(f"Load 200 rows of 20,000 columns: {seconds(lambda: import_file(path)):.1f} s")


def picture_folder(folder: Path) -> None:
    from sklearn.datasets import load_sample_images

    photos, rng = load_sample_images().images, np.random.default_rng(0)
    (pictures := folder / "pictures").mkdir()
    for number in range(PICTURES):
        top, left = rng.integers(60), rng.integers(140)
        crop = photos[number % 2][top : top + 360, left : left + 480]
        Image.fromarray(crop).save(pictures / f"{number}.jpg")
    start = time.perf_counter()
    path = import_file(pictures).path
    loaded = time.perf_counter()
    with Project.open(path) as project:
        project.features(project.setup)
        reopened = time.perf_counter()
        page = seconds(lambda: project.dataset.pictures(rng.integers(PICTURES, size=40)), 9)
    print("| JPEG files, 480 by 360 | Load | Reopen, with features | 40 thumbnails |")
    print("|---|---|---|---|")
    times = f"{loaded - start:.1f} s | {(reopened - loaded) * 1000:.0f} ms | {page * 1000:.0f} ms"
    print(f"| {PICTURES:,} | {times} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=SIZES)
    sizes = parser.parse_known_args()[0].rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["ISERCA_HOME"] = str(folder / "home")
        beside_bare_call(folder)
        if sizes:
            print()
            at_each_size(folder, sizes)
        print()
        wide_table(folder)
        picture_folder(folder)


if __name__ == "__main__":
    main()
